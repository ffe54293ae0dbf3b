import math

import numpy as np
import torch
from torch import nn

from exams.working import (
    Draw,
    added,
    agreed,
    listed,
    num,
    parameters,
    require,
    tensor,
)
from textnb.lessons.pretrained import exercises
from textnb.models.gpt import GPT


def a_masked_loss(draw: Draw) -> str:
    p, hidden = draw.steps(5, 0.1, 0.9, 0.1), sorted(draw.steps(2, 0, 4))
    M = torch.tensor([t in hidden for t in range(5)])
    terms = [-math.log(p[t]) for t in hidden]
    loss = agreed(
        exercises.masked_loss.reference(
            tensor([[x, 1 - x] for x in p]).log(), torch.zeros(5, dtype=torch.long), M
        ),
        np.mean(terms),
    )
    T = draw.step(200, 500, 20)
    return f"""An encoder reads five tokens, of which numbers {listed(np.add(hidden, 1))} are
        hidden. It gives the five true tokens the probabilities {listed(p)}.
    Find: What is its loss?
    Key: Only the hidden ones count: ({added(terms)}) / 2 = {num(loss)}.
    Find: With 15% hidden, how many predictions does a text of {T} tokens train? How many would it
        train in a GPT?
    Key: {num(0.15 * T)}, against {T - 1}: one for each token but the first.
    Why: Why is an encoder not trained to predict the next token?
    Key: It sees both sides, so the next token is in its input. It would learn to copy, and nothing
        about the language."""


def reading_a_checkpoint(draw: Draw) -> str:
    V, d, window, layers = (
        draw.step(20_000, 50_000, 10_000),
        draw.one(256, 512, 768),
        draw.one(512, 1024),
        draw.step(4, 12, 2),
    )
    tables, blocks = (V + window) * d, layers * 12 * d * d
    count = agreed(
        parameters(
            lambda: GPT(V, d, 4, layers, window, "learned", 4 * d, tied=True), matrices_only=True
        ),
        tables + blocks,
    )
    return f"""A checkpoint like GPT-2's holds token embeddings of shape ({V}, {d}) and position
        embeddings of shape ({window}, {d}). Each of its {layers} blocks has matrices of shapes
        ({d}, {3 * d}), ({d}, {d}), ({d}, {4 * d}) and ({4 * d}, {d}). The head is tied to the
        embeddings.
    Find: How many weights do these hold?
    Key: The tables have {num(tables)}, and the blocks {layers} × 12 × {d}² = {num(blocks)}:
        {num(count)}.
    Find: How many megabytes is that in float32, and how many tokens can the model read at once?
    Key: Four bytes each: {num(4 * count / 1e6)} MB. It has {num(window)} positions.
    Why: You guess the number of heads wrongly. Does loading fail? How would you find out?
    Key: No, as no shape depends on it. The outputs are wrong, so compare the logits with a trusted
        implementation's, or measure the loss on real text."""


def pooling_windows(draw: Draw) -> str:
    f, lengths = draw.steps(3, -2, 4), [500, 500, draw.step(20, 100, 20)]
    pooled = agreed(
        exercises.pool_windows.reference(
            tensor(f)[:, None], torch.tensor(lengths), torch.zeros(3, dtype=torch.long)
        )[0, 0],
        np.average(f, weights=lengths),
    )
    require(abs(pooled - np.mean(f)) > 0.1)
    return f"""A long text is read in three windows, of {listed(lengths)} tokens. One feature has
        the means {listed(f)} over them.
    Find: What is the plain mean of the windows?
    Key: ({added(f)}) / 3 = {num(np.mean(f))}.
    Find: What is the mean over all the tokens?
    Key: ({added(np.multiply(f, lengths))}) / {num(sum(lengths))} = {num(pooled)}.
    Why: Why is that still not the result of reading the text in one piece?
    Key: A token's state depends on what it can attend to, and here it sees only its own window."""


def frozen_or_tuned(draw: Draw) -> str:
    weights, tokens, epochs = draw.step(20, 80, 20), draw.step(200, 800, 100), draw.step(2, 4)
    d, C = draw.one(384, 768), draw.step(2, 6)
    once = 2 * weights * 1e6 * tokens * 1e3 / 1e11
    head = agreed(parameters(lambda: nn.Linear(d, C)), (d + 1) * C)
    return f"""An encoder of width {d} has {weights} million weights in its blocks. A forward pass
        costs 2 operations for each weight and token, and a backward pass 4. A laptop does 10¹¹ a
        second. The training texts have {tokens},000 tokens, in {C} classes.
    Find: How long do the frozen features take, and how many parameters has a linear head on them?
    Key: 2 × {weights} × 10⁶ × {tokens},000 / 10¹¹ = {num(once)} seconds. The head has {d + 1} × {C}
        = {num(head)}.
    Find: How long do {epochs} epochs of fine-tuning take?
    Key: Each costs three times as much: {3 * epochs} × {num(once)} = {num(3 * epochs * once)}
        seconds.
    Why: When can fine-tuning succeed where no head on the frozen features can?
    Key: When the features have left out what the task depends on. A head can only weigh them, and
        fine-tuning changes them."""
