import numpy as np
import torch

from exams.working import (
    Draw,
    agreed,
    listed,
    num,
    parameters,
    require,
    tensor,
)
from textnb.lessons.attention import exercises
from textnb.models.seq2seq import AttentionSeq2Seq, Seq2Seq, attend


def a_context(draw: Draw) -> str:
    h, s = [draw.steps(2, -1, 2) for _ in range(3)], draw.steps(2, -1, 1)
    e = np.dot(h, s)
    require(len(set(e)) == 3)
    c, alpha = attend(tensor([[s]]), tensor([h]), torch.ones(1, 3, dtype=torch.bool))
    weights = agreed(alpha[0, 0], np.exp(e) / np.exp(e).sum())
    return f"""An encoder's states are {listed(h)}. The decoder's query is {num(s)}, and scores are
        dot products.
    Find: What are the attention weights?
    Key: The scores are {num(e)}, and their exponentials {num(np.exp(e))}. Divided by their sum:
        {num(weights)}.
    Find: What is the context?
    Key: The states, mixed by those weights: {num(agreed(c[0, 0], np.dot(weights, h)))}.
    Why: Why not simply take the state with the best score?
    Key: A small change in the scores would then change nothing, so they would get no gradient, and
        the model could not learn where to look."""


def masked_weights(draw: Draw) -> str:
    e = draw.steps(3, -1, 2, 0.5)
    s, h = torch.ones(1, 1, 1), tensor([*e, 0, 0])[None, :, None]
    wrong, right = (attend(s, h, torch.arange(5)[None] < real)[1][0, 0] for real in (5, 3))
    total = np.exp(e).sum()
    return f"""A source has three tokens, with the scores {listed(e)}. Two padding tokens follow,
        whose scores were set to 0.
    Find: How much of the attention goes to the padding?
    Key: Each has exp 0 = 1, and the real tokens {num(total)} together: 2 / {num(total + 2)} =
        {num(agreed(wrong[3:].sum(), 2 / (total + 2)))}.
    Find: What should the five weights be?
    Key: {num(np.exp(e))} / {num(total)}, and nothing for the padding: {num(right)}.
    Why: What should the padding's scores be set to, and why is zeroing its weights afterwards not
        enough?
    Key: To −∞, whose exponential is 0. Zeroing afterwards leaves weights that sum to less than 1,
        by an amount that depends on the padding."""


def the_bottleneck(draw: Draw) -> str:
    L, T, d = draw.step(10, 40, 5), draw.step(12, 48, 6), draw.one(64, 128, 256)
    added_weights = parameters(lambda: AttentionSeq2Seq(9, 9, d)) - parameters(
        lambda: Seq2Seq(9, 9, d)
    )
    scores = attend(torch.zeros(1, T, d), torch.zeros(1, L, d), torch.ones(1, L, dtype=torch.bool))[
        1
    ].numel()
    return f"""An encoder-decoder with states of {d} numbers translates {L} tokens into {T}. One
        version uses the encoder's last state as the context. The other uses dot-product attention.
    Find: How many numbers do the states from which the context comes hold, in each?
    Key: {d}, against {L} × {d} = {num(L * d)}.
    Find: How many scores does attention compute, and how many parameters does it add?
    Key: {T} × {L} = {num(agreed(scores, L * T))} scores, and {added_weights} parameters.
    Why: Why does widening the first version only put off its trouble with long sources?
    Key: Its vector has a fixed size, while what must be remembered grows with the source.
        Attention's memory grows with the source too."""


def an_alignment(draw: Draw) -> str:
    rows = [draw.sample([0.7, 0.2, 0.1], 3) for _ in range(4)]
    peaks = np.argmax(rows, axis=1)
    back = exercises.steps_back.reference(tensor(rows))
    require(len(back) == 1 and len(set(peaks)) == 3)
    return f"""A translator writes four tokens from a source of three. Its attention weights at the
        four steps are {listed(rows)}. Count steps and tokens from 1.
    Find: At which step does its strongest attention move backwards?
    Key: The peaks are at tokens {listed(peaks + 1)}, so at step {back[0] + 1}.
    Find: How much attention does each source token get in all?
    Key: Sum the columns: {listed(np.sum(rows, axis=0))}.
    Why: Each step's weights sum to 1. Why need each token's not, and what might a total near 0 warn
        of?
    Key: The softmax runs over the source, for each step alone. A token that is never looked at may
        have been left out of the translation."""
