import numpy as np
import torch
from scipy.special import expit

from exams.working import (
    Draw,
    added,
    agreed,
    listed,
    num,
    require,
    tensor,
)
from textnb.lessons.self_attention import exercises
from textnb.models.attention import Attention, attention_weights


def one_output(draw: Draw) -> str:
    q, K, V = (
        [draw.step(0, 2) for _ in range(4)],
        [[draw.step(-1, 1) for _ in range(4)] for _ in range(3)],
        draw.steps(3, 0, 10, 2),
    )
    s = np.dot(K, q) / 2
    require(len(set(s)) == 3)
    alpha = agreed(attention_weights(tensor([q]), tensor(K), None)[0], np.exp(s) / np.exp(s).sum())
    o = agreed(exercises.one_output.reference(tensor(q), tensor(K), tensor(V)), np.dot(alpha, V))
    return f"""A token has the query {num(q)}. Three tokens have the keys {listed(K)}, and the
        values {listed(V)}.
    Find: What are the scaled scores?
    Key: The dot products are {listed(2 * s)}. Divided by √4: {listed(s)}.
    Find: What is the token's output?
    Key: The softmax is {num(alpha)}, so {added(np.multiply(alpha, V))} = {num(o)}.
    Why: Could any query give the output {max(V) + 1}? Explain.
    Key: No. The weights are positive and sum to 1, so the output lies between the least value and
        the greatest."""


def why_divide(draw: Draw) -> str:
    root, gap = draw.one(4, 6, 8, 10, 12), draw.step(4, 8)
    Q, K = (
        torch.ones(1, root**2),
        torch.stack([torch.full((root**2,), gap / root**2), torch.zeros(root**2)]),
    )
    scaled = agreed(attention_weights(Q, K, None)[0, 0], expit(gap / root))
    return f"""Queries and keys have {root**2} entries each, which are independent, with mean 0 and
        variance 1.
    Find: What is the standard deviation of a dot product?
    Key: It sums {root**2} terms of variance 1, so √{root**2} = {root}.
    Find: One of two keys leads by {num(gap)} in its dot product. What is its weight without the
        scaling, and with it?
    Key: σ({num(gap)}) = {expit(gap):.5f}, and σ({num(gap)} / {root}) = {num(scaled)}.
    Why: Why does a weight near 1 at the start slow the training?
    Key: The softmax's slope there is α(1 − α), which is nearly 0. The queries and keys get almost
        no gradient with which to mend a random choice."""


def a_nearby_mask(draw: Draw) -> str:
    T, reach = draw.step(50, 400, 50), draw.step(2, 6)
    allowed = agreed(
        exercises.nearby_mask.reference(T, reach).sum(), T * (2 * reach + 1) - reach * (reach + 1)
    )
    return f"""A layer of self-attention reads {T} tokens.
    Find: How many scores does it compute? And for a text three times as long?
    Key: {T}² = {num(T**2)}, and nine times that: {num(9 * T**2)}.
    Find: Each token may now see only itself and those within {reach} places. How many scores are
        needed for the {T} tokens?
    Key: {2 * reach + 1} for each, less {reach * (reach + 1) // 2} at each end: {num(allowed)}.
    Why: What has been given up, and how can more layers win some of it back?
    Key: A token can no longer reach any other in one step. Each layer passes information {reach}
        places further, as stacked convolutions do."""


def shuffled_tokens(draw: Draw) -> str:
    z = draw.steps(3, -1, 2, 0.5)
    require(0 not in z)
    column = tensor(z)[:, None]
    o, back = (Attention()(x, x, x, None).flatten() for x in (column, column.flip(0)))
    s = z[0] * np.array(z)
    alpha = np.exp(s) / np.exp(s).sum()
    return f"""Three tokens have embeddings of one number: {listed(z)}. Each token's query, key and
        value all equal its embedding.
    Find: What is the first token's output?
    Key: Its scores are {num(s)}, and its weights {num(alpha)}. They give
        {num(agreed(o[0], alpha @ z))}.
    Find: The other two outputs are {listed(o[1:])}. What are the three outputs for the text
        backwards?
    Key: The same, backwards: {listed(agreed(back, o.flip(0)))}.
    Why: A classifier averages these outputs. What can it never tell apart, and why?
    Key: Texts with the same tokens in another order, as for a bag of words. Shuffling the tokens
        only shuffles the outputs, which leaves their mean as it was."""
