import math

import numpy as np
from scipy.special import expit

from exams.working import (
    Draw,
    added,
    agreed,
    bracketed,
    num,
    parameters,
    require,
    tensor,
)
from textnb.lessons.word2vec import exercises
from textnb.models.word2vec import WordPredictor, negative_sampling_loss


def windows(draw: Draw) -> str:
    L, radius, V, d = (
        draw.step(10, 30),
        draw.step(2, 4),
        draw.step(10_000, 50_000, 10_000),
        draw.one(50, 100, 200),
    )
    pairs = sum(
        len(context) for context, _ in exercises.context_pairs.reference(list(range(L)), radius)
    )
    count = agreed(parameters(lambda: WordPredictor(V, d)), 2 * V * d)
    return f"""Skip-gram predicts each word within {radius} places of a centre word. It has {num(V)}
        words, vectors of {d} numbers, and no biases.
    Find: How many pairs of a centre and a neighbour does a text of {L} tokens give?
    Key: {2 * radius} for each token, less {radius * (radius + 1) // 2} at each end:
        {agreed(pairs, 2 * radius * L - radius * (radius + 1))}.
    Find: How many parameters are trained, and how many are kept?
    Key: Two tables: 2 × {num(V)} × {d} = {num(count)}. One is kept: {num(count // 2)}.
    Why: Why do "good" and "bad" end up with similar vectors?
    Key: A vector is trained only to predict a word's neighbours, and opposites have much the same
        neighbours."""


def negative_sampling(draw: Draw) -> str:
    h, true, noise = (draw.steps(2, -1, 1.5, 0.5) for _ in range(3))
    s, t = np.dot(h, true), np.dot(h, noise)
    require(s and t and s != t)
    terms = -np.log(expit([s, -t]))
    loss = agreed(negative_sampling_loss(tensor(h), tensor(true), tensor([noise])), terms.sum())
    gradient = agreed(
        exercises.hidden_gradient.reference(tensor(h), tensor(true), tensor([noise])),
        (expit(s) - 1) * np.array(true) + expit(t) * np.array(noise),
    )
    return f"""A word has the vector h = {num(h)}. Its true neighbour has the output vector u =
        {num(true)}, and one noise word has v = {num(noise)}. The loss is −log σ(u · h) − log σ(−v ·
        h).
    Find: What is the loss?
    Key: u · h = {num(s)} and v · h = {num(t)}, so {added(terms)} = {num(loss)}.
    Find: What is its gradient with respect to h?
    Key: (σ(u · h) − 1) u + σ(v · h) v = {num(expit(s) - 1)} u + {num(expit(t))} v =
        {num(gradient)}.
    Why: What would training do if there were no noise words?
    Key: It would make all the vectors long and alike, since every dot product is then rewarded for
        growing. They would say nothing about the words."""


def an_analogy(draw: Draw) -> str:
    names = ["man", "king", "woman", "queen", "girl"]
    angles = [
        0,
        draw.step(20, 40, 5),
        draw.step(50, 70, 5),
        draw.step(75, 100, 5),
        draw.step(115, 150, 5),
    ]
    z = {
        name: np.round([math.cos(math.radians(a)), math.sin(math.radians(a))], 2)
        for name, a in zip(names, angles)
    }
    point = z["king"] - z["man"] + z["woman"]
    dots = [z[name] @ point for name in names[3:]]
    require(abs(dots[0] - dots[1]) > 0.03)
    answer = exercises.solve_analogy.reference(
        {name: tensor(v.tolist()) for name, v in z.items()}, *names[:3]
    )
    return f"""Five words have vectors of length 1:
        {", ".join(f"{name} {num(v)}" for name, v in z.items())}.
    Find: What is king − man + woman?
    Key: {num(point)}.
    Find: Leave out those three words. Which other is nearest to it in direction?
    Key: The dot products are {num(dots[0])} for queen and {num(dots[1])} for girl, so "{answer}".
    Why: Why does leaving them out make analogies look better than they are?
    Key: The difference is often small, so the nearest word is one of the three. The runner-up may
        be right just by being their neighbour, with no help from the arithmetic."""


def removing_a_direction(draw: Draw) -> str:
    direction, z = draw.one([3, 4], [4, 3], [-3, 4], [4, -3]), draw.steps(2, 1, 7)
    unit = np.divide(direction, 5)
    along = unit @ z
    require(abs(along) > 0.5)
    left = agreed(
        exercises.remove_direction.reference(tensor([z]), tensor(direction))[0], z - along * unit
    )
    return f"""The vector from "he" to "she" is {num(direction)}, and "nurse" has the vector
        {num(z)}.
    Find: How far does "nurse" reach along that direction?
    Key: The unit vector is {num(unit)}, and the dot product with it is {num(along)}.
    Find: What is its vector once that part is removed?
    Key: {num(z)} − {bracketed(along)} × {num(unit)} = {num(left)}.
    Why: This is done to every word of a real model. Why may a classifier still recover the
        stereotype?
    Key: Only one direction has gone. Words that share a stereotype are still near one another in
        the others."""
