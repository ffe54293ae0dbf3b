import math

import numpy as np
import torch

from exams.working import (
    Draw,
    added,
    agreed,
    listed,
    multiplied,
    num,
    parameters,
    require,
    tensor,
)
from textnb.lessons.rnn import exercises
from textnb.models.rnn import RNN


def _one_unit(w: float, u: float, zs: list[float]) -> list[float]:
    cell = RNN(1, 1)
    cell.load_state_dict(
        {"W.weight": tensor([[w]]), "W.bias": tensor([0]), "U.weight": tensor([[u]])}
    )
    return cell(tensor(zs)[None, :, None])[0].flatten().tolist()


def two_steps(draw: Draw) -> str:
    w, u, zs = draw.step(0.4, 0.8, 0.1), draw.step(0.5, 0.9, 0.1), draw.steps(2, -2, 2)
    require(0 not in zs)
    h = _one_unit(w, u, zs)
    factors = [1 - h[1] ** 2, u, 1 - h[0] ** 2, w]
    gradient = agreed(exercises.scalar_gradients.reference(zs, w, u)[0], np.prod(factors))
    return f"""An RNN of one unit computes h ← tanh({num(w)} z + {num(u)} h), from h = 0. It reads
        {listed(zs)}. The slope of tanh is 1 − tanh².
    Find: What are its two states?
    Key: tanh({num(w * zs[0])}) = {num(h[0])}, then tanh({added([w * zs[1], u * h[0]])}) =
        {num(h[1])}.
    Find: What is the derivative of the last state with respect to the first input?
    Key: Back through the slope, u, the slope and w: {multiplied(factors)} = {num(gradient)}.
    Why: Why does a much larger weight on h not cure the fading of this gradient?
    Key: It drives the state to ±1, where tanh is flat. The slopes then shrink faster than the
        weight grows."""


def the_largest_eigenvalue(draw: Draw) -> str:
    own, cross, steps = draw.step(0.5, 0.7, 0.05), draw.step(0.1, 0.25, 0.05), draw.step(10, 30, 5)
    U, rho = np.array([[own, cross], [cross, own]]), own + cross
    wait = agreed(
        exercises.settling_time.reference(U, np.ones(2), 0.01),
        math.ceil(math.log(0.01) / math.log(rho)),
    )
    return f"""A linear RNN with no input repeats h ← Uh. The rows of U are {num(U[0])} and
        {num(U[1])}.
    Find: Apply U to (1, 1) and to (1, −1). What are its eigenvalues?
    Key: It gives {num(U @ [1, 1])} and {num(U @ [1, -1])}, so they are
        {listed([rho, own - cross])}.
    Find: From (1, 1), after how many steps is less than a hundredth of the state left?
    Key: log 0.01 / log {num(rho)} = {num(math.log(0.01) / math.log(rho))}, so {wait}.
    Why: Why does a gradient stray further through {steps} steps of an RNN than through {steps}
        layers with different random matrices?
    Key: One matrix stretches or shrinks the same direction every time, so its error compounds.
        Different matrices favour different directions, and their errors mostly cancel."""


def clipping(draw: Draw) -> str:
    scale, limit = draw.step(2, 6), draw.one(1, 1.5, 2, 3)
    g = [scale * x for x in draw.sample([1, 2, -2], 3)]
    clipped = agreed(
        torch.cat(exercises.clip.reference([tensor(g[:2]), tensor(g[2:])], limit)),
        np.multiply(g, limit / (3 * scale)),
    )
    return f"""A network has two weight tensors, whose gradients are {num(g[:2])} and {num(g[2:])}.
        They are clipped together, to a norm of {num(limit)}.
    Find: What is the gradient's norm?
    Key: √({added(np.square(g))}) = {3 * scale}.
    Find: What are the clipped gradients?
    Key: Multiply all by {num(limit)} / {3 * scale}: {num(clipped[:2])} and {num(clipped[2:])}.
    Why: Could scaling a small gradient *up* in the same way cure vanishing gradients? Explain.
    Key: No. The gradient is a sum over the steps, and the far steps' part is tiny beside the near
        ones'. Scaling the sum leaves that proportion as it was."""


def size_and_time(draw: Draw) -> str:
    d, hidden, B, T = (
        draw.one(20, 32, 50),
        draw.one(40, 64, 100),
        draw.one(16, 32, 64),
        draw.step(100, 400, 50),
    )
    count = agreed(parameters(lambda: RNN(d, hidden)), hidden * (d + hidden + 1))
    return f"""An RNN computes h ← tanh(Wz + Uh + b), with embeddings of {d} numbers and a state of
        {hidden}. It reads a batch of {B} texts of {T} tokens.
    Find: How many parameters has the cell?
    Key: {added([hidden * d, hidden**2, hidden])} = {num(count)}.
    Find: How many multiplications do W and U need for the batch, and how many steps must run in
        turn?
    Key: {B} × {T} × {num(count - hidden)} = {num(B * T * (count - hidden))}, in {T} steps.
    Why: The same tokens come as one long text. What happens to the arithmetic, and to the time?
    Key: The arithmetic is the same, but it takes longer. There are {B} times as many steps, each
        waiting for the last, with less to do side by side."""
