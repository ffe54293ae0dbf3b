import math

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import expit

from exams.working import (
    Draw,
    added,
    agreed,
    listed,
    multiplied,
    num,
)
from textnb.lessons.ngrams import exercises
from textnb.models.naive_bayes import naive_bayes_weights


def counting_ngrams(draw: Draw) -> str:
    L, N, V = draw.step(12, 40), draw.step(3, 4), draw.one(1000, 2000, 5000)
    corpus = draw.step(1, 9) * 10**6
    count = agreed(len(exercises.character_ngrams.reference("x" * (L - 2), N)), L - N + 1)
    return f"""A corpus has {num(corpus)} tokens from a vocabulary of {num(V)}.
    Find: How many {N}-grams has a text of {L} tokens, repeats included?
    Key: One starts at each place that leaves room: {L} − {N} + 1 = {count}.
    Find: At most what share of the possible trigrams can the corpus hold?
    Key: It holds at most one for each token: {num(corpus)} / {num(V)}³ = {num(corpus / V**3)}.
    Why: Why does a classifier gain little from 5-grams, though they say more than bigrams?
    Key: A feature helps only if it was seen in training and comes again in a new text. Nearly all
        long n-grams occur once."""


def naive_bayes(draw: Draw) -> str:
    r, prior = (
        [draw.step(0.5, 1.5, 0.1), draw.step(-2, -1, 0.1), draw.step(0.2, 0.6, 0.1)],
        draw.one(0.2, 0.25, 0.75, 0.8),
    )
    start = math.log(prior / (1 - prior))
    p = agreed(
        exercises.bayes_probability.reference(list("abc"), dict(zip("abc", r)), prior),
        expit(start + sum(r)),
    )
    return f"""A share of {num(prior)} of the training texts is positive. A new text has three
        features, whose log ratios for positive against negative are {listed(r)}.
    Find: What are the log odds that it is positive, by naive Bayes?
    Key: The prior's are log({num(prior)} / {num(1 - prior)}) = {num(start)}. Then
        {added([start, *r])} = {num(start + sum(r))}.
    Find: What is the probability?
    Key: σ({num(start + sum(r))}) = {num(p)}.
    Why: Two features are "special effects" and "effects". Which assumption fails, and what does
        that do to the probabilities?
    Key: That features are independent within a class. The same evidence is counted twice, so the
        probabilities are too near 0 or 1."""


def a_smoothed_ratio(draw: Draw) -> str:
    pos, neg, rare = draw.step(30, 90, 10), draw.step(4, 12, 2), draw.step(1, 3)
    counts = csr_matrix(np.array([[neg, 0, pos + rare], [pos, rare, neg]], dtype=float))
    weights = naive_bayes_weights(counts, np.array([0, 1]))
    tops, bottoms = np.array([1 + 2 * pos, 1 + 2 * rare]), np.array([1 + 2 * neg, 1])
    r = agreed((weights[:, 1] - weights[:, 0])[:2], np.log(tops / bottoms))
    return f"""The two classes hold equal shares of the text, so a feature's log ratio is log((α + 2
        × pos) / (α + 2 × neg)), from its counts in each. Take α = 1.
    Find: "loved" has the counts {pos} and {neg}. What is its log ratio?
    Key: log({tops[0]} / {bottoms[0]}) = {num(r[0])}.
    Find: "zany" has {rare} and 0. What is its log ratio?
    Key: log({tops[1]} / 1) = {num(r[1])}.
    Why: What would "zany" do to a text's verdict with α = 0? Why is that unwise?
    Key: Its ratio would be infinite, so it alone would make any text positive for certain. So few
        sightings are weak evidence: a count of 0 is mostly chance."""


def the_edge_of_the_window(draw: Draw) -> str:
    gap, fillers, adjectives = draw.step(1, 3), draw.step(20, 60, 10), draw.step(8, 16, 4)
    between, filler = ["very"] * gap, ["so"] * 6
    first, second = (
        [*filler, one, *between, "good", *filler, other, *between, "bad", *filler]
        for one, other in (("not", "is"), ("is", "not"))
    )
    N, very = agreed(exercises.window_needed.reference(first, second), gap + 2), " ".join(between)
    return f"""One text holds "not {very} good" and "is {very} bad". Another, with the opposite
        label, holds "is {very} good" and "not {very} bad". All else is one filler word, many times
        before, between and after.
    Find: What is the least N at which their bags of N-grams differ?
    Key: An N-gram must hold "not" and its adjective, with the {gap} between: N = {N}.
    Find: Any of {fillers} words can stand for each "very", and there are {adjectives} adjectives.
        How many such N-grams that start with "not" must be learned?
    Key: {multiplied([*[fillers] * gap, adjectives])} = {num(fillers**gap * adjectives)}.
    Why: The model has learned "not very good". Why does that not help with "not really good"?
    Key: Each n-gram is a feature of its own, with its own weight. Nothing tells the model that two
        of them are alike."""
