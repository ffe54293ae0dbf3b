import math

import numpy as np
import torch
from scipy.special import expit

from exams.working import (
    Draw,
    added,
    agreed,
    multiplied,
    num,
    parameters,
    tensor,
)
from textnb.lessons.chat_models import exercises
from textnb.models.llama import GroupedAttention, RMSNorm, SwiGLU


def an_rms_norm(draw: Draw) -> str:
    h = np.array(draw.steps(4, -5, 7))
    rms = math.sqrt((h**2).mean())
    return f"""A token's state is {num(h)}. An RMSNorm has the scale 1. Ignore its small constant.
    Find: What is the state's root mean square?
    Key: √(({added(h**2)}) / 4) = {num(rms)}.
    Find: What is the output?
    Key: The state over {num(rms)}: {num(agreed(RMSNorm(4)(tensor(h.tolist())), h / rms))}.
    Why: You double the state, or else add 1 to each entry. Which changes RMSNorm's output? Which
        would change a layer norm's?
    Key: Only adding 1 changes RMSNorm's, as it does not subtract the mean. Neither changes a layer
        norm's."""


def grouped_queries(draw: Draw) -> str:
    kv, group, d1 = draw.step(2, 4), draw.step(2, 4), draw.one(32, 64)
    layers, T, heads = draw.step(10, 30, 10), draw.one(1000, 2000, 4000), kv * group
    d = heads * d1
    count = agreed(
        parameters(lambda: GroupedAttention(d, heads, kv, d1)), 2 * d * d + 2 * d * kv * d1
    )
    return f"""A Llama has {layers} blocks of width {d}. Each has {heads} heads of queries and {kv}
        of keys and values, all {d1} wide, and no biases.
    Find: How many weights has one block's attention?
    Key: Query and output have 2 × {d}², and key and value 2 × {d} × {kv * d1}: {num(count)}.
    Find: How many megabytes does the cache of {num(T)} tokens take, at four bytes a number?
    Key: 2 × {layers} × {kv} × {d1} × {num(T)} × 4 bytes = {num(8 * layers * kv * d1 * T / 1e6)} MB.
    Why: Why share the keys and values between heads, and not the queries?
    Key: Only keys and values are cached, and read again for every new token. With its own query,
        each head can still look somewhere else."""


def a_gated_unit(draw: Draw) -> str:
    gate, value = draw.one(-2, -1, -0.5, 0.5, 1, 2), draw.step(2, 5)
    d, hidden = draw.one(200, 400, 600), draw.step(800, 1600, 200)
    unit = SwiGLU(1, 1)
    unit.load_state_dict(
        {
            f"{name}.weight": tensor([[w]])
            for name, w in {"gate": gate, "expand": value, "contract": 1}.items()
        }
    )
    count = agreed(parameters(lambda: SwiGLU(d, hidden)), 3 * d * hidden)
    return f"""A unit of SwiGLU computes silu(g) × e from two linear layers, where silu(g) = g σ(g).
        A third layer takes the units back to the state's width. None has a bias.
    Find: What does a unit give for g = {num(gate)} and e = {value}?
    Key: {multiplied([gate, expit(gate), value])} =
        {num(agreed(unit(torch.ones(1))[0], gate * expit(gate) * value))}.
    Find: How many weights has it at the width {d}, with {num(hidden)} units? How many units has a
        plain feed-forward network with as many weights?
    Key: 3 × {d} × {num(hidden)} = {num(count)}. With two matrices, {num(1.5 * hidden)} units.
    Why: At equal numbers of units, SwiGLU has the lower loss. Why is that not yet evidence for
        gating?
    Key: It has half as many weights again. Compare the two at the same number of weights."""


def a_prompts_leaning(draw: Draw) -> str:
    p, blank = draw.step(0.55, 0.7, 0.05), draw.step(0.75, 0.9, 0.05)
    ratios = np.array([p / blank, (1 - p) / (1 - blank)])
    fair = agreed(
        exercises.against_blanks.reference(tensor([[p, 1 - p]]), tensor([[blank, 1 - blank]]))[0],
        ratios / ratios.sum(),
    )
    return f"""A prompt asks a model whether a review is positive or negative. For one review,
        "positive" gets {num(p)} of the two words' probability. With an empty review it gets
        {num(blank)}.
    Find: Divide each word's share by its share for the empty review.
    Key: {num(p)} / {num(blank)} = {num(ratios[0])}, and {num(1 - p)} / {num(1 - blank)} =
        {num(ratios[1])}.
    Find: Scale those to sum to 1. What is the verdict now?
    Key: {num(fair)}: negative.
    Why: A model scores well on a famous test set. Give two reasons why that may overstate it.
    Key: The prompt may be the best of many that were tried on those texts. And the test set may
        have been in the model's training text."""
