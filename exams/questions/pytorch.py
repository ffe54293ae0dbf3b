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
from textnb.lessons.pytorch import exercises


def broadcasting(draw: Draw) -> str:
    p, y = draw.steps(2, 1, 6), draw.steps(2, 1, 6)
    require(p != y)
    meant = agreed(((tensor(p) - tensor(y)) ** 2).mean(), np.mean(np.subtract(p, y) ** 2))
    gaps = tensor(p)[:, None] - tensor(y)
    require(meant != (gaps**2).mean())
    return f"""The predictions `p` are {listed(p)}, and the true values `y` are {listed(y)}. The
        loss is `((p - y) ** 2).mean()`.
    Find: What is it if both have the shape (2,)?
    Key: ({added(np.subtract(p, y) ** 2)}) / 2 = {num(meant)}.
    Find: What is it if `p` has the shape (2, 1)?
    Key: The difference broadcasts to {num(gaps)}, and the mean of its squares is
        {num((gaps**2).mean())}.
    Why: What would a model learn to predict under the second loss, and why?
    Key: The mean of the true values, whatever its input. Each prediction is compared with every
        target, and the mean is nearest to them all."""


def cross_entropy(draw: Draw) -> str:
    logits, y = draw.steps(3, -1, 2, 0.5), draw.step(0, 2)
    s = tensor([logits]).requires_grad_()
    loss = exercises.batch_loss.reference(s, torch.tensor([y]))
    loss.backward()
    p = np.exp(logits) / np.exp(logits).sum()
    return f"""A text has the logits {num(logits)}, and its true class is number {y}, counting from
        0.
    Find: What is the cross-entropy?
    Key: The softmax is {num(p)}, so −log {num(p[y])} = {num(agreed(loss, -math.log(p[y])))}.
    Find: Its gradient with respect to the logits is the probabilities, less the true class's
        one-hot vector. What is it here?
    Key: Only the true class's entry loses 1: {num(agreed(s.grad[0], p - np.eye(3)[y]))}.
    Why: A model applies a softmax itself, and then hands the result to `cross_entropy`. Why can its
        loss never get near 0?
    Key: The loss applies a second softmax, to numbers between 0 and 1. They differ by at most 1, so
        the true class of three gets at most e / (e + 2)."""


def uncleared_gradients(draw: Draw) -> str:
    start, goal, rate = draw.step(4, 9), draw.step(1, 3), draw.one(0.1, 0.2)

    def trained(clears: bool) -> torch.Tensor:
        w = tensor(start).requires_grad_()
        optimizer = torch.optim.SGD([w], rate)
        for _ in range(2):
            if clears:
                optimizer.zero_grad()
            ((w - goal) ** 2).backward()
            optimizer.step()
        return w

    first = 2 * (start - goal)
    middle = start - rate * first
    second = 2 * (middle - goal)
    return f"""One weight w starts at {start}, and its loss is (w − {goal})². Plain gradient descent
        has the learning rate {num(rate)}.
    Find: What is w after two steps?
    Key: The gradient {first} takes it to {num(middle)}. Then {num(second)} takes it to
        {num(agreed(trained(True), middle - rate * second))}.
    Find: What is it if the loop never calls `zero_grad()`?
    Key: The second step uses {first} + {num(second)}, and reaches
        {num(agreed(trained(False), middle - rate * (first + second)))}.
    Why: Will that faulty loop stop when w reaches {goal}? Explain.
    Key: No. The new gradient is 0 there, but the sum of the old ones is not. It overshoots, and
        swings to and fro."""


def layers_and_steps(draw: Draw) -> str:
    V, hidden, C = draw.step(1000, 5000, 1000), draw.one(16, 32, 64), draw.step(2, 5)
    texts, B, epochs = draw.step(1100, 4900, 200), draw.one(32, 64), draw.step(3, 6)
    count = parameters(lambda: nn.Sequential(nn.Linear(V, hidden), nn.Linear(hidden, C)))
    batches = agreed(len(torch.arange(texts).split(B)), math.ceil(texts / B))
    return f"""A model is `Linear({V}, {hidden})` followed by `Linear({hidden}, {C})`. It trains on
        {num(texts)} texts for {epochs} epochs, in batches of {B}, with a smaller one at the end.
    Find: How many parameters has it?
    Key: {num(V + 1)} × {hidden} + {hidden + 1} × {C} =
        {num(agreed(count, (V + 1) * hidden + (hidden + 1) * C))}, with the biases.
    Find: How many times is `optimizer.step()` called?
    Key: {num(texts)} / {B}, rounded up, is {batches}. Times {epochs}: {batches * epochs}.
    Why: Can it compute anything that one `Linear({V}, {C})` cannot? What would change that?
    Key: No: a linear function of a linear function is linear. A nonlinearity, such as a ReLU, must
        stand between them."""
