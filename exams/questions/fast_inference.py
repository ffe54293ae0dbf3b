import math

import numpy as np

from exams.working import (
    Draw,
    added,
    agreed,
    listed,
    num,
    require,
    tensor,
)
from textnb.lessons.fast_inference import exercises


def the_bandwidth_limit(draw: Draw) -> str:
    billions, bandwidth, B = draw.step(1, 4), draw.step(40, 120, 20), draw.one(4, 8, 16)
    rates = [
        exercises.tokens_a_second.reference(
            billions * 10**9, [0] * size, 0, bandwidth * 1e9, math.inf
        )
        for size in (1, B)
    ]
    agreed(rates, [bandwidth / (4 * billions), B * bandwidth / (4 * billions)])
    return f"""A model has {billions} billion weights of four bytes, and memory delivers {bandwidth}
        GB a second. Leave out the cache, and take arithmetic as free.
    Find: At most how many tokens a second can it write for one text?
    Key: Each pass reads {4 * billions} GB: {bandwidth} / {4 * billions} = {num(rates[0])}.
    Find: And in all, for a batch of {B} texts?
    Key: They share each reading of the weights: {B} × {num(rates[0])} = {num(rates[1])}.
    Why: Why is a prompt read so much faster than a reply of the same length is written?
    Key: The prompt's tokens are all known, so one pass, and one reading of the weights, serves them
        all. Each token of the reply needs a pass of its own."""


def rounding_weights(draw: Draw) -> str:
    scale, low = draw.one(0.1, 0.2, 0.3), draw.step(-0.75, -0.25, 0.1)
    inner = [
        round(low + scale * (code + draw.one(-0.3, -0.2, 0.2, 0.3)), 2)
        for code in draw.steps(2, 1, 6)
    ]
    w = [low, *inner, round(low + 7 * scale, 2)]
    codes = np.round(np.subtract(w, low) / scale)
    back = agreed(exercises.with_offset.reference(tensor([w]), 3)[0], low + scale * codes)
    return f"""The weights {num(w)} are kept in 3 bits each. The codes 0 to 7 stand for levels that
        run evenly from the least weight to the greatest.
    Find: What is the gap between levels, and what are the codes?
    Key: {num(7 * scale)} / 7 = {num(scale)}, and {num(codes)}.
    Find: Which weights do the codes stand for?
    Key: {num(low)} + {num(scale)} × the code: {num(np.round(back, 2))}.
    Why: One weight of a long row is fifty times the others. What does it do to them, and what is
        the cure?
    Key: It stretches the gap between levels, so that the others fall on one or two. Give each small
        group of weights its own scale."""


def how_long_a_draft(draw: Draw) -> str:
    alpha, extra = draw.step(0.5, 0.8, 0.1), draw.step(0.15, 0.35, 0.05)
    tokens, costs = np.cumsum(alpha ** np.arange(4)), 1 + extra * np.arange(4)
    rates = tokens / costs
    require(np.diff(np.sort(rates))[-1] > 0.01)
    best = agreed(exercises.best_length.reference(alpha, costs.tolist()), rates.argmax())
    return f"""Each guess of a draft is right with the probability {num(alpha)}, whatever became of
        the others. A pass that checks k guesses takes 1 + {num(extra)}k units of time.
    Find: How many tokens does a pass write on average, for k = 0, 1, 2 and 3?
    Key: One for certain, and guess i with the chance {num(alpha)}<sup>i</sup>: {listed(tokens)}.
    Find: Which of those k writes fastest?
    Key: The tokens for a unit of time are {listed(rates)}, so k = {best}.
    Why: The drafter is very poor. What happens to the greedy text, and why?
    Key: Nothing: it only comes more slowly. Every token written is the large model's own choice,
        and the guesses decide only how many a pass yields."""


def speculative_sampling(draw: Draw) -> str:
    p, q = np.array(draw.probabilities(3)), np.array(draw.probabilities(3))
    require(p[0] < q[0] and (p[1:] > q[1:]).all())
    kept, short = np.minimum(p, q), np.maximum(p - q, 0)
    agreed(kept + (1 - kept.sum()) * short / short.sum(), p)
    return f"""A target model gives three tokens the probabilities p = {num(p)}, and a drafter gives
        them q = {num(q)}. A guess is kept with the probability min(1, p / q).
    Find: How often is a guess kept?
    Key: The sum of min(p, q): {added(kept)} = {num(kept.sum())}.
    Find: From which distribution must a rejected guess be replaced, for the result to follow p?
    Key: From the shortfalls, max(0, p − q) = {num(short)}, scaled: {num(short / short.sum())}.
    Why: Why not replace it by a draw from p itself?
    Key: The first token already has its whole share from the kept guesses. Any further draw of it
        makes the result lean towards the drafter."""
