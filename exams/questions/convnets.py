import math

import numpy as np
import torch
import torch.nn.functional as F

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
from textnb.lessons.convnets import exercises
from textnb.models.convnet import ConvNet, max_over_time


def counting_a_convnet(draw: Draw) -> str:
    V, d, filters, width = (
        draw.step(5000, 20_000, 5000),
        draw.one(16, 32, 50),
        draw.one(20, 40, 64),
        draw.one(3, 5),
    )
    layer = filters * (width * d + 1)
    total = agreed(
        parameters(lambda: ConvNet(V, 2, d, filters, width)), V * d + layer + 2 * filters + 2
    )
    return f"""A ConvNet has {num(V)} embeddings of {d} numbers, {filters} filters of width {width},
        max pooling, and a linear layer to 2 classes. The last two layers have biases.
    Find: How many parameters has the convolution?
    Key: {filters} × ({width} × {d} + 1) = {num(layer)}.
    Find: How many has the whole network?
    Key: {added([V * d, layer, 2 * filters + 2])} = {num(total)}.
    Why: Why does neither count depend on the length of the texts?
    Key: The same filters are used at every position, and pooling leaves one number for each filter
        however many positions there are."""


def a_filter(draw: Draw) -> str:
    z, w, bias = draw.steps(5, -3, 4), draw.steps(3, -2, 3), draw.step(-2, -1)
    h = agreed(
        F.conv1d(tensor([[z]]), tensor([[w]]), tensor([bias]))[0, 0],
        [np.dot(z[t : t + 3], w) + bias for t in range(3)],
    )
    require(max(h) > 0 and len(set(h)) == 3)
    pooled = max_over_time(tensor(h).relu()[None, :, None], torch.ones(1, 3, dtype=torch.bool))
    return f"""Five tokens have embeddings of one number each: {num(z)}. A filter has the weights
        {num(w)} and the bias {num(bias)}. There is no padding.
    Find: What is its response in each window?
    Key: The first is {added([*np.multiply(z[:3], w), bias])}. The three are {listed(h)}.
    Find: What is left after a ReLU and max pooling, and which tokens' embeddings can get a gradient
        from it?
    Key: {num(pooled[0, 0])}. Only those of the winning window: tokens {np.argmax(h) + 1} to
        {np.argmax(h) + 3}.
    Why: After max pooling, what does the network know about a phrase, and what has it lost?
    Key: It knows how well the phrase was matched at best. It has lost where, how often, and in what
        order with other phrases."""


def pooling_and_padding(draw: Draw) -> str:
    real, pad = draw.steps(3, -2, 4), draw.step(5, 9)
    h, mask = tensor([*real, pad, pad])[None, :, None], torch.arange(5)[None] < 3
    top, mean = (
        agreed(max_over_time(h, mask)[0, 0], max(real)),
        agreed(exercises.mean_over_time.reference(h, mask)[0, 0], np.mean(real)),
    )
    return f"""A filter's responses to a padded text are {num(h.flatten())}. The last two positions
        are padding.
    Find: What do max pooling and mean pooling give with no mask?
    Key: {pad}, and {sum(real) + 2 * pad} / 5 = {num(h.mean())}.
    Find: What should they give?
    Key: Over the three real tokens: {num(top)}, and {num(sum(real))} / 3 = {num(mean)}.
    Why: Describe a test that finds a missing mask without any labels.
    Key: Score a text alone, and again in a batch with a longer one. Only its padding has changed,
        so the two results must be equal."""


def how_far_it_sees(draw: Draw) -> str:
    width, layers, distance = draw.one(3, 5), draw.step(2, 4), draw.step(17, 39, 2)
    z = torch.ones(1, 1, 41, requires_grad=True)
    h = z
    for _ in range(layers):
        h = F.conv1d(h, torch.ones(1, 1, width))
    seen = agreed(torch.autograd.grad(h[0, 0, 0], z)[0].count_nonzero(), 1 + layers * (width - 1))
    return f"""Convolutions of width {width} are stacked, each reading the one below.
    Find: How many tokens can affect one response at the top of {layers} layers?
    Key: Each layer adds {width - 1}: 1 + {layers} × {width - 1} = {seen}.
    Find: How many layers does it take to link two tokens whose positions differ by {distance}?
    Key: {distance} / {width - 1}, rounded up: {math.ceil(distance / (width - 1))}.
    Why: "not" and "good" are further apart than that. Max pooling notices both. Why is that not
        enough?
    Key: It says only that each occurs somewhere. It cannot say whether this "not" belongs to "good"
        or to another word of the text."""
