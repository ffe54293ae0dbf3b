import math

import numpy as np
import torch

from exams.working import (
    Draw,
    agreed,
    num,
    parameters,
    require,
)
from textnb.decoding.sampling import probabilities
from textnb.models.gpt import GPT, KeyValueCache
from textnb.models.kneser_ney import perplexity


def top_k_and_top_p(draw: Draw) -> str:
    p, top_p = np.array(sorted(draw.probabilities(4), reverse=True)), draw.one(0.82, 0.87)
    require(p[:2].sum() < top_p < p[:3].sum())
    two = agreed(probabilities(np.log(p), top_k=2)[:2], p[:2] / p[:2].sum())
    kept = agreed(probabilities(np.log(p), top_p=top_p)[:3], p[:3] / p[:3].sum())
    return f"""Four tokens have the probabilities {num(p)}.
    Find: From what does top-k sampling draw, with k = 2?
    Key: The best two, divided by {num(p[:2].sum())}: {num(two)}.
    Find: From what does top-p sampling draw, with p = {num(top_p)}?
    Key: The running totals are {num(p.cumsum())}, so it keeps three: {num(kept)}.
    Why: Why can one value of p suit every step of a text, where one value of k cannot?
    Key: Sometimes one token is nearly certain, and sometimes hundreds would do. Top-p keeps few in
        the first case and many in the second."""


def the_cache(draw: Draw) -> str:
    layers, d, prompt, new = (
        draw.step(4, 12, 2),
        draw.one(128, 256, 512),
        draw.step(10, 50, 10),
        draw.step(20, 60, 10),
    )
    T, cache = prompt + new - 1, KeyValueCache()
    cache.extend(*torch.zeros(2, 1, 4, T, d // 4))
    held = agreed(layers * (cache.keys.numel() + cache.values.numel()), 2 * layers * T * d)
    return f"""A GPT with {layers} blocks of width {d} reads a prompt of {prompt} tokens, and writes
        {new} more. It never reads the last one.
    Find: How many token positions pass through it with no cache, and with one?
    Key: With none, {prompt} + {prompt + 1} + … + {T} = {num(sum(range(prompt, T + 1)))}. With one,
        each passes once: {T}.
    Find: How many numbers does the cache hold at the end?
    Key: Keys and values: 2 × {layers} × {T} × {d} = {num(held)}.
    Why: Why would such a cache give wrong results without the causal mask?
    Key: Earlier tokens would attend to each new one, so their states, and with them their keys and
        values in later blocks, would change."""


def bits_per_character(draw: Draw) -> str:
    (first, short), (second, long) = (
        (draw.step(4, 7, 0.5), 1),
        (draw.step(60, 200, 20), draw.one(3, 3.5, 4)),
    )
    bits = [
        agreed(math.log2(perplexity([-math.log(p)])), math.log2(p)) / size
        for p, size in ((first, short), (second, long))
    ]
    require(abs(bits[0] - bits[1]) > 0.1)
    return f"""On one text, a model of characters has the perplexity {num(first)}. A model of byte
        pairs has {second}, and its tokens average {num(long)} characters.
    Find: How many bits does the first spend on a character?
    Key: log₂ {num(first)} = {num(bits[0])}.
    Find: How many does the second? Which is the better?
    Key: log₂ {second} / {num(long)} = {num(bits[1])}. The
        {"first" if bits[0] < bits[1] else "second"} needs fewer, and is the better.
    Why: Why would this comparison be unfair if a model turned rare words into one unknown token?
    Key: It would pay for one easy token where its rival must spell the word. It would be scored on
        less than the whole text."""


def counting_a_gpt(draw: Draw) -> str:
    V, d, layers = draw.step(1000, 8000, 1000), draw.one(64, 128), draw.step(2, 6)
    B, T = draw.one(8, 16, 32), draw.one(64, 128)
    count = agreed(
        parameters(lambda: GPT(V, d, 4, layers), matrices_only=True), 2 * V * d + layers * 8 * d * d
    )
    return f"""A GPT has {num(V)} tokens, rotary positions, {layers} blocks of width {d} with
        feed-forward networks {2 * d} wide, and an output head of its own.
    Find: How many weights have its matrices?
    Key: The embeddings and the head have 2 × {num(V)} × {d}, and each block 8 × {d}²: {num(count)}.
    Find: It starts by finding all tokens equally likely. What is its loss, and over how many
        predictions is that averaged in a batch of {B} windows of {T} inputs?
    Key: log {num(V)} = {num(math.log(V))}, over {B} × {T} = {num(B * T)}.
    Why: Why can it be trained on all positions in one pass, but not write them in one?
    Key: In training the true earlier tokens are known, and the mask hides the later ones. In
        writing, each input is a token that has yet to be drawn."""
