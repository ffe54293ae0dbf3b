import math
from types import SimpleNamespace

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
from textnb.models.lora import LoRALinear, answer_loss, merged


def the_size_of_an_update(draw: Draw) -> str:
    n, m, r = draw.step(400, 1000, 200), draw.step(1200, 2400, 400), draw.one(2, 4, 8, 16)
    count = parameters(lambda: LoRALinear(nn.Linear(n, m, bias=False), r, r)) - n * m
    return f"""A linear layer has {num(n)} inputs, {num(m)} outputs and no bias. LoRA adds an update
        BA of rank {r}.
    Find: How many numbers are trained, and what share of the layer's weights is that?
    Key: {r} × ({num(n)} + {num(m)}) = {num(agreed(count, r * (n + m)))}, a share of
        {num(count / (n * m))}.
    Find: At which rank would the update have as many numbers as the layer?
    Key: {num(n * m)} / {num(n + m)} = {num(n * m / (n + m))}.
    Why: Why is a training step not as many times quicker as the update is smaller?
    Key: The forward pass still runs through every frozen weight, and so does the gradient on its
        way to earlier layers. Only the weights' own gradients and steps are saved."""


def merging(draw: Draw) -> str:
    W, A, B, x = [draw.steps(2, -2, 3) for _ in range(2)], *(draw.steps(2, -2, 3) for _ in range(3))
    require(np.dot(A, x) and 0 not in A + B)
    layer = LoRALinear(nn.Linear(2, 2, bias=False), 1, 2)
    layer.load_state_dict({"base.weight": tensor(W), "A": tensor([A]), "B": tensor([B]).T})
    y = agreed(layer(tensor(x)), np.dot(W, x) + 2 * np.dot(A, x) * np.array(B))
    whole = agreed(merged(nn.Sequential(layer))[0].weight, W + 2 * np.outer(B, A))
    return f"""A layer computes Wx + 2BAx. The rows of W are {listed(W)}, A is the row {num(A)}, and
        B is the column {num(B)}.
    Find: What is its output for x = {num(x)}?
    Key: Wx = {num(np.dot(W, x))} and Ax = {num(np.dot(A, x))}, so {num(y)}.
    Find: Which single matrix does the same for every x?
    Key: W + 2BA, whose rows are {listed(whole)}.
    Why: Why does B start at 0, and why must A not start at 0 as well?
    Key: With B = 0 the model starts as the pretrained one. Each matrix's gradient is a product with
        the other, so two zeros would never move."""


def the_answer_alone(draw: Draw) -> str:
    prompt, mean, p = draw.step(20, 60, 10), draw.step(2, 4, 0.5), draw.steps(3, 0.2, 0.9, 0.1)
    terms = -np.log(p)
    scores = tensor([[x, 1 - x] for x in [*[math.exp(-mean)] * prompt, *p]]).log()
    network = SimpleNamespace(body=nn.Identity(), head=nn.Identity())
    y, places = torch.zeros(prompt + 3, dtype=torch.long), torch.arange(prompt + 3)
    whole, answer = (answer_loss(network, scores, y, places >= start) for start in (0, prompt))
    return f"""A model predicts {prompt} tokens of a prompt, with a mean loss of {num(mean)}. It
        gives the answer's two tokens, and then the end token, the probabilities {listed(p)}.
    Find: What is the mean loss on the answer and its end alone?
    Key: ({added(terms)}) / 3 = {num(agreed(answer, terms.mean()))}.
    Find: What is it over all the tokens?
    Key: ({num(prompt * mean)} + {num(terms.sum())}) / {prompt + 3} =
        {num(agreed(whole, (prompt * mean + terms.sum()) / (prompt + 3)))}.
    Why: The end token is left out of the loss by mistake. What does the tuned model do, and why?
    Key: It may give the right answer and then run on. Nothing has taught it that the answer is
        over."""


def memory_to_train(draw: Draw) -> str:
    weights, share = draw.step(100, 900, 100), draw.one(0.2, 0.5, 1)
    small = weights * share / 100
    return f"""A model has {weights} million weights of four bytes. Each trained number also needs a
        gradient, and two running means for Adam. Leave out the tokens' states.
    Find: How many megabytes does full fine-tuning need?
    Key: Four numbers for each weight: 16 × {weights} = {num(16 * weights)} MB.
    Find: How many does LoRA need, with adapters {num(share)}% of the model's size?
    Key: 4 × {weights} + 16 × {num(small)} = {num(4 * weights + 16 * small)} MB.
    Why: The pretrained weights are frozen. Can the tuned model still get worse at other tasks?
        Explain.
    Key: Yes. The update is added for every input, and only one task was in its loss. But removing
        the adapters restores the old model exactly."""
