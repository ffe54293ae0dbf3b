import math

import numpy as np

from exams.working import (
    Draw,
    added,
    agreed,
    num,
    require,
)
from textnb.lessons.one_hot import exercises
from textnb.text.vocabulary import Vocabulary, by_frequency, one_hot


def a_vocabulary(draw: Draw) -> str:
    words = ["bad", "film", "good", "plot"]
    counts = dict(zip(words, draw.steps(4, 2, 30)))
    kept = by_frequency(counts)[:3]
    vocabulary, text = Vocabulary(kept), draw.sample([*words, "dull"], 5)
    ids = vocabulary.encode(text)
    return f"""The training counts are
        {", ".join(f"{word} {count}" for word, count in counts.items())}. A vocabulary gives 0 to
        padding and 1 to unknown tokens, then numbers the three commonest words from 2, commonest
        first.
    Find: Encode "{" ".join(text)}".
    Key: {kept[0]} is 2, {kept[1]} 3 and {kept[2]} 4, which gives {num(ids)}.
    Find: How many entries has the matrix of the text's one-hot vectors, and how many are not 0?
    Key: 5 tokens × {len(vocabulary)} = {one_hot(ids, len(vocabulary)).size} entries, of which 5 are
        1.
    Why: Why can a linear model learn so little from the ids themselves?
    Key: An id is a name. The model would take word 4 for twice word 2, and word 3 for their mean,
        though the order says nothing of meaning."""


def end_to_end(draw: Draw) -> str:
    V, L, t, i = (
        draw.step(2000, 9000, 1000),
        draw.step(50, 300, 50),
        draw.step(3, 9),
        draw.step(11, 99),
    )
    feature = t * V + i
    agreed(exercises.from_features.reference([feature], V, L)[t], i)
    return f"""Texts are cut or padded to L = {L} tokens from a vocabulary of V = {num(V)}, and
        their one-hot vectors are laid end to end. Positions, ids and features count from 0.
    Find: How many parameters has logistic regression on these features?
    Key: V × L weights and a bias: {num(V * L + 1)}.
    Find: Feature {num(feature)} is 1. Which id stands at which position?
    Key: {num(feature)} = {t} × {num(V)} + {i}, so id {i} stands at position {t}.
    Why: The model has learned that "superb" at position 4 is praise. What does it know of "superb"
        at position 5, and why?
    Key: Nothing, unless it has seen the word there too. Each pair of a position and a word has a
        weight of its own."""


def distances(draw: Draw) -> str:
    L, V = draw.step(6, 12), 30
    first, changed = draw.steps(L, 2, 19), draw.step(2, 4)
    edited, moved = [*range(20, 20 + changed), *first[changed:]], [29, *first[:-1]]
    near, far = (np.linalg.norm(one_hot(first, V) - one_hot(other, V)) for other in (edited, moved))
    return f"""A text has {L} tokens, all different. It is written as {L} one-hot vectors laid end
        to end.
    Find: You replace {changed} of its words by others. How far does its vector move?
    Key: Each change turns one 1 off and another on: √(2 × {changed}) =
        {num(agreed(near, math.sqrt(2 * changed)))}.
    Find: Instead you put "really" in front, and drop the last token. How far does it move now?
    Key: Every position changes: √(2 × {L}) = {num(agreed(far, math.sqrt(2 * L)))}.
    Why: What do the two results show about this representation?
    Key: Distance does not follow meaning. A shift that keeps the sense moves a text as far as any
        text can be, and further than changes that might reverse it."""


def a_weight_for_each_place(draw: Draw) -> str:
    w, bias = draw.steps(12, -9, 9), draw.step(1, 3)
    rows, text = [w[:4], w[4:8], w[8:]], draw.steps(3, 1, 3)
    terms = [[rows[t][x] for t, x in enumerate(ids)] for ids in (text, text[::-1])]
    score, back = (
        agreed(exercises.text_score.reference(ids, w, bias, 4), bias + sum(each))
        for ids, each in zip((text, text[::-1]), terms)
    )
    require(score != back)
    return f"""A linear model reads three one-hot vectors laid end to end. For the ids 0 to 3, its
        weights are {num(rows[0])} at the first position, {num(rows[1])} at the second and
        {num(rows[2])} at the third. Its bias is {bias}.
    Find: Score the text with the ids {num(text)}.
    Key: Each position picks one weight: {added([bias, *terms[0]])} = {num(score)}.
    Find: Score the same text backwards.
    Key: {added([bias, *terms[1]])} = {num(back)}.
    Why: What must be true of the weights if no text's score is to depend on its order? What would
        that save?
    Key: A word must have the same weight at every position, give or take a constant for each
        position. Then V weights do the work of V × L, and each learns from every place where its
        word occurs."""
