import math

import numpy as np
import torch

import textnb
from exams.working import (
    Draw,
    agreed,
    num,
    require,
    tensor,
)
from textnb.lessons.translation import exercises
from textnb.models.transformer import attention_mask


def two_beams(draw: Draw) -> str:
    first = sorted(draw.probabilities(3), reverse=True)
    after = [sorted(draw.probabilities(3), reverse=True) for _ in range(2)]
    totals = np.array(first[:2])[:, None] * after
    require(totals[1, 0] > totals[0, 0] + 1e-6 and len(set(totals.round(6).flat)) == 6)
    beams, tokens = exercises.best_extensions.reference(
        tensor(first[:2]).log(), tensor(after).log()
    )
    kept = " and ".join(f"{'AB'[beam]}{'XYZ'[token]}" for beam, token in zip(beams, tokens))
    return f"""A first token is A, B or C, with the probabilities {num(first)}. The second is X, Y
        or Z, with {num(after[0])} after A, and {num(after[1])} after B.
    Find: Which two tokens does greedy search write, and with what probability?
    Key: AX, with {num(first[0])} × {num(after[0][0])} = {num(totals[0, 0])}.
    Find: Which pairs does a search with two beams keep?
    Key: A's extensions have {num(totals[0])}, and B's {num(totals[1])}. It keeps {kept}.
    Why: The model finds its wrong translation likelier than the right one. Will more beams help?
        Explain.
    Key: No. That is an error of the model, not of the search. A better search only finds what the
        model prefers more surely."""


def the_length_penalty(draw: Draw) -> str:
    (short, long), cheap, dear = (
        (draw.step(3, 5), draw.step(8, 12)),
        draw.step(-3.6, -2.4, 0.2),
        draw.step(-6, -4, 0.2),
    )
    require(dear / long > cheap / short + 0.02)
    even = math.log(dear / cheap) / math.log(long / short)
    return f"""Two finished beams have the log-probabilities {num(cheap)} and {num(dear)}, and the
        lengths T = {short} and {long}. Each is scored by its log-probability over T<sup>λ</sup>.
    Find: Which wins at λ = 0, and which at λ = 1?
    Key: At 0 the short one, with {num(cheap)}. At 1 the long one, with {num(dear / long)} against
        {num(cheap / short)}.
    Find: At which λ do they tie?
    Key: ({long} / {short})<sup>λ</sup> = {num(dear / cheap)}, so λ = {num(even)}.
    Why: With λ = 0, why can more beams make translations worse?
    Key: Every token lowers the probability, so a translation that stops early often scores best. A
        wider search is better at finding it."""


def bleu(draw: Draw) -> str:
    r, start = draw.step(11, 15), draw.step(4, 6)
    c = start + draw.step(3, 4)
    reference = [f"w{i}" for i in range(r)]
    written = [*reference[:start], "other", *reference[start + 1 : c]]
    matched, totals = (
        [max(start - k, 0) + max(c - start - 1 - k, 0) for k in range(4)],
        [c - k for k in range(4)],
    )
    mean, penalty = math.prod(np.divide(matched, totals)) ** 0.25, math.exp(1 - r / c)
    score = agreed(textnb.bleu([" ".join(written)], [" ".join(reference)]), 100 * penalty * mean)
    return f"""A reference has {r} words, all different. A translation is its first {c} words, but
        word {start + 1} is replaced by one that the reference lacks.
    Find: What are the precisions of its 1-, 2-, 3- and 4-grams?
    Key: Runs of {start} and {c - start - 1} words match:
        {", ".join(f"{m}/{t}" for m, t in zip(matched, totals))}.
    Find: What is its BLEU? The brevity penalty is exp(1 − r/c).
    Key: The geometric mean is {num(mean)}, and exp(1 − {r}/{c}) = {num(penalty)}. So 100 times
        their product, {num(score)}.
    Why: The wrong word might be a synonym, or "not". What does BLEU make of the difference, and
        what follows for its use?
    Key: Nothing: it counts matches, not meaning. It can compare systems over many sentences, but
        cannot judge one."""


def cross_attention(draw: Draw) -> str:
    real, padding, T, heads = draw.step(8, 15), draw.step(2, 5), draw.step(5, 7), draw.one(2, 4, 8)
    L = real + padding
    mask = attention_mask(torch.arange(T), torch.arange(L)[None] < real, False).expand(
        1, heads, T, L
    )
    own = agreed(attention_mask(torch.arange(T), None, True).sum(), T * (T + 1) // 2)
    return f"""A source has {real} tokens and {padding} of padding. The decoder is fed {T} tokens.
        Each attention layer has {heads} heads.
    Find: What is the shape of one block's cross-attention weights, and how many of them can be
        above 0?
    Key: {heads} × {T} × {L}, of which {heads} × {T} × {real} =
        {agreed(mask.sum(), heads * T * real)}.
    Find: How many can be above 0 in that block's self-attention?
    Key: It is causal: {heads} × {T} × {T + 1} / 2 = {heads * own}.
    Why: Why does cross-attention need no causal mask?
    Key: The whole source is known before writing starts, so seeing any of it is no cheat. A
        translation often needs a later word first."""
