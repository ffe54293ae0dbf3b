import math

import numpy as np
import torch

from exams.working import (
    Draw,
    added,
    agreed,
    num,
    parameters,
    require,
    tensor,
)
from textnb.lessons.transformers import exercises
from textnb.models.transformer import FeedForward, MultiHeadAttention, attention_mask


def counting_a_block(draw: Draw) -> str:
    d, heads, ratio, layers = (
        draw.one(128, 256, 512),
        draw.one(4, 8),
        draw.step(2, 4),
        draw.step(4, 12, 2),
    )
    attention = agreed(
        parameters(lambda: MultiHeadAttention(d, heads), matrices_only=True), 4 * d * d
    )
    forward = agreed(
        parameters(lambda: FeedForward(d, ratio * d), matrices_only=True), 2 * ratio * d * d
    )
    return f"""A transformer has {layers} blocks of width {d}, with {heads} heads and a feed-forward
        network {num(ratio * d)} wide. Count only the matrices.
    Find: How many weights has one block's attention?
    Key: Query, key, value and output: 4 × {d}² = {num(attention)}.
    Find: How many have all the blocks?
    Key: The feed-forward network has 2 × {d} × {num(ratio * d)} = {num(forward)}. So {layers} ×
        {num(attention + forward)} = {num(layers * (attention + forward))}.
    Why: The heads are doubled. What changes, and what does not?
    Key: The count stays, as the heads share out one width. Each token can look in twice as many
        ways, each with keys and values half as wide."""


def a_layer_norm(draw: Draw) -> str:
    h = np.array(draw.steps(4, -4, 9))
    require(h.sum() % 4 == 0)
    normed = agreed(exercises.layer_norm.reference(tensor(h.tolist())), (h - h.mean()) / h.std())
    return f"""A token's state is {num(h)}. A layer norm has the scale 1 and the shift 0. Ignore its
        small constant.
    Find: What are the mean and the variance that it uses?
    Key: The mean is {num(h.mean())}, and the variance ({added((h - h.mean()) ** 2)}) / 4 =
        {num(h.var())}.
    Find: What is its output?
    Key: {num(h - h.mean())} / {num(h.std())} = {num(normed)}.
    Why: A block computes h + f(norm(h)). Why does a deep stack of these train better than one of
        f(norm(h))?
    Key: The sum gives the state, and its gradient, a path through every block that no weight
        alters. Each block need only learn a correction."""


def rotary_positions(draw: Draw) -> str:
    speed, t, gap, length = (
        draw.one(0.1, 0.2, 0.25),
        draw.step(5, 9),
        draw.step(2, 4),
        draw.step(2, 4),
    )
    q, k = (
        exercises.turn.reference(tensor([[size, 0]]), tensor([[speed * place]]))[0]
        for size, place in ((length, t), (1, t - gap))
    )
    return f"""Rotary positions turn a pair by {num(speed)} radians for each position. The query
        ({length}, 0) stands at position {t}, and the key (1, 0) at {t - gap}.
    Find: What is the query once turned?
    Key: {length} × (cos {num(speed * t)}, sin {num(speed * t)}) = {num(q)}.
    Find: What is the dot product of the turned query and key?
    Key: The angle between them is {num(speed * gap)}, so {length} cos {num(speed * gap)} =
        {num(agreed(q @ k, length * math.cos(speed * gap)))}.
    Why: A hundred tokens are put in front of the text. What happens to that score, and why is that
        useful?
    Key: Nothing, since both turn by the same further angle. What is learned about a distance holds
        everywhere in a text."""


def causal_masks(draw: Draw) -> str:
    first, second = draw.steps(2, 4, 12)
    T = first + second
    causal = agreed(attention_mask(torch.arange(T), None, True).sum(), T * (T + 1) // 2)
    each = [size * (size + 1) // 2 for size in (first, second)]
    packed = agreed(
        exercises.packed_mask.reference(torch.tensor([0] * first + [1] * second)).sum(), sum(each)
    )
    return f"""Two texts, of {first} and {second} tokens, are packed into one row for a language
        model.
    Find: How many pairs of a query and a key does a plain causal mask allow?
    Key: Each token sees itself and those before: {T} × {T + 1} / 2 = {causal}.
    Find: How many remain if neither text may see the other?
    Key: {added(each)} = {packed}.
    Why: The causal mask is forgotten. What happens to the training loss, and to the text that the
        model writes?
    Key: The loss falls nearly to 0, as each position copies the next token. In writing there is no
        next token to copy, so the text is nonsense."""
