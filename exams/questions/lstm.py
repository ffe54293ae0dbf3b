import math

import numpy as np
import torch
from scipy.special import expit, logit

from exams.working import (
    Draw,
    added,
    agreed,
    bracketed,
    listed,
    multiplied,
    num,
    parameters,
    tensor,
)
from textnb.lessons.lstm import exercises
from textnb.models.lstm import LSTM
from textnb.models.rnn import RNN


def one_step(draw: Draw) -> str:
    (i, f, o), g, c = (
        draw.steps(3, 0.2, 0.9, 0.1),
        draw.one(-0.8, -0.5, 0.4, 0.6),
        draw.step(0.5, 2, 0.5),
    )
    cell = LSTM(1, 1)
    biases = tensor([logit(i), logit(f), math.atanh(g), logit(o)])
    cell.load_state_dict(
        {"W.weight": torch.zeros(4, 1), "W.bias": biases, "U.weight": torch.zeros(4, 1)}
    )
    h, new = (x.item() for x in cell.step(torch.zeros(1, 1), torch.zeros(1, 1), tensor([[c]])))
    return f"""One unit of an LSTM has the cell state {num(c)}. At this step its forget gate is
        {num(f)}, its input gate {num(i)}, its candidate {num(g)} and its output gate {num(o)}.
    Find: What is the new cell state?
    Key: {num(f)} × {num(c)} + {num(i)} × {bracketed(g)} = {num(agreed(new, f * c + i * g))}.
    Find: What is the new hidden state?
    Key: {num(o)} × tanh({num(new)}) = {num(agreed(h, o * math.tanh(new)))}.
    Why: The unit should hold the latest name in a text. What should its gates be at a name, and at
        other words?
    Key: At a name, forget near 0 and input near 1, which overwrites. Elsewhere, forget near 1 and
        input near 0, which keeps the state as it is."""


def the_forget_bias(draw: Draw) -> str:
    bias, steps, half = draw.step(1, 3, 0.5), draw.step(10, 30, 5), draw.step(40, 120, 20)
    f, wanted = expit(bias), 0.5 ** (1 / half)
    needed = agreed(exercises.bias_for_half_life.reference(half), logit(wanted))
    return f"""A forget gate is σ(b) at every step. Follow the gradient along the cell state alone.
    Find: With b = {num(bias)}, what share of it is left after {steps} steps?
    Key: σ({num(bias)}) = {f:.4f}, and its {steps}th power is {num(f**steps)}.
    Find: Which b leaves half after {half} steps?
    Key: f = 0.5<sup>1/{half}</sup> = {wanted:.5f}, so b = log(f / (1 − f)) = {num(needed)}.
    Why: The bias is learned. Why does its start matter so much?
    Key: To learn that a far word matters, a gradient must reach that word. If the gate starts half
        shut, almost none does, so nothing asks it to open."""


def what_is_remembered(draw: Draw) -> str:
    fs, inputs = draw.steps(3, 0.2, 0.9, 0.1), draw.steps(3, 0.2, 1, 0.2)
    terms = [[inputs[0], *fs[1:]], [inputs[1], fs[2]], [inputs[2]]]
    shares = agreed(exercises.shares.reference(fs, inputs), [math.prod(term) for term in terms])
    g = draw.sample([1, -1, 0.5], 3)
    return f"""A cell state starts at 0. Over three steps the forget gates are {listed(fs)}, and the
        input gates {listed(inputs)}.
    Find: With what weight does each step's candidate count in the last cell state?
    Key: Its input gate times the later forget gates: {", ".join(map(multiplied, terms))}. That is
        {listed(shares)}.
    Find: The candidates are {listed(g)}. What is the last cell state?
    Key: {added(np.multiply(shares, g))} = {num(np.dot(shares, g))}.
    Why: In a linear RNN of one unit, a word's weight depends on its distance alone. What do gates
        add?
    Key: Choice. They are computed from the words, so a far word can count for more than a near one,
        and one word can wipe out what came before."""


def the_price_of_gates(draw: Draw) -> str:
    d, hidden = draw.one(20, 32, 50), draw.one(30, 40, 64, 100)
    count = agreed(parameters(lambda: LSTM(d, hidden)), 4 * hidden * (d + hidden + 1))
    wider = agreed(parameters(lambda: RNN(d, 2 * hidden)), 2 * hidden * (d + 2 * hidden + 1))
    return f"""An LSTM reads embeddings of {d} numbers and has {hidden} units. Each gate, and the
        candidate, has its own W, U and b.
    Find: How many parameters has it?
    Key: 4 × {hidden} × ({d} + {hidden} + 1) = {num(count)}.
    Find: How many has a plain RNN with twice the units?
    Key: {2 * hidden} × ({d} + {2 * hidden} + 1) = {num(wider)}.
    Why: An LSTM with a large forget bias beats an RNN of the same width and a default start. Give
        two reasons not to credit the gates yet.
    Key: It has four times the parameters, and only it was given a careful start. Match the sizes,
        and start the RNN's U at the identity."""
