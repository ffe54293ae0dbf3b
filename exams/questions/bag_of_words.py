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
    require,
)
from textnb.lessons.bag_of_words import exercises
from textnb.models.bag import inverse_document_frequency, weigh


def a_bags_verdict(draw: Draw) -> str:
    weights = {
        "good": draw.step(0.6, 1.6, 0.2),
        "bad": draw.step(-1.8, -0.8, 0.2),
        "not": draw.step(-0.5, -0.1, 0.1),
    }
    bias, tokens = draw.step(0.1, 0.4, 0.1), ["not", "bad", "good", "good"]
    terms = [bias, *(weights[token] for token in tokens)]
    p = agreed(exercises.probability.reference(tokens, weights, bias), expit(sum(terms)))
    return f"""Logistic regression on word counts has the bias {num(bias)}, and the weights
        {num(weights["good"])} for "good", {num(weights["bad"])} for "bad" and {num(weights["not"])}
        for "not".
    Find: What is the score of "not bad good good"?
    Key: {added(terms)} = {num(sum(terms))}.
    Find: What is its probability of being positive?
    Key: 1 / (1 + exp({num(-sum(terms))})) = {num(p)}.
    Why: Show that no weights make "good" and "not bad" positive, and "bad" and "not good" negative.
    Key: To turn "good" negative, "not" needs a weight below 0. To turn "bad" positive, it needs one
        above 0. A bag gives it one weight."""


def tf_idf(draw: Draw) -> str:
    texts, rare, common = draw.one(99, 199, 499), draw.one(4, 9, 19), draw.one(59, 79, 89)
    counts = [draw.step(2, 3), draw.step(4, 8)]
    seen = csr_matrix((np.arange(texts)[:, None] < [rare, common]).astype(float))
    idf = agreed(
        inverse_document_frequency(seen), 1 + np.log((1 + texts) / np.array([1 + rare, 1 + common]))
    )
    v = (1 + np.log(counts)) * idf
    features = agreed(
        weigh(csr_matrix([counts], dtype=float), np.array(idf)).toarray()[0], v / np.linalg.norm(v)
    )
    return f"""Of n = {texts} texts, {rare} hold "superb" and {common} hold "film". A word's idf is
        1 + log((1 + n) / (1 + df)). A new text is "superb" {counts[0]} times and "film" {counts[1]}
        times.
    Find: What is each word's idf?
    Key: 1 + log({texts + 1} / {rare + 1}) = {num(idf[0])}, and 1 + log({texts + 1} / {common + 1})
        = {num(idf[1])}.
    Find: Weigh each word by (1 + log count) × idf, and scale the vector to length 1.
    Key: The weights are {num(v)}, of length {num(np.linalg.norm(v))}. That gives {num(features)}.
    Why: Why must the idf come from the training texts alone?
    Key: It is part of the model. Counting held-out texts lets them shape the features on which they
        are then scored, which is a leak, and texts that arrive later could not do so."""


def cosine(draw: Draw) -> str:
    u, v = draw.steps(3, 0, 4), draw.steps(3, 1, 5)
    dot, lengths = np.dot(u, v), np.linalg.norm([u, v], axis=1)
    found = agreed(
        exercises.cosine.reference(dict(zip("abc", u)), dict(zip("abc", v))), dot / lengths.prod()
    )
    require(found < 0.95)
    return f"""Over a vocabulary of three words, two texts have the counts {num(u)} and {num(v)}.
    Find: What are their dot product and their lengths?
    Key: {added(np.multiply(u, v))} = {dot}. The lengths are {listed(lengths)}.
    Find: What is their cosine?
    Key: {dot} / ({multiplied(lengths)}) = {num(found)}.
    Why: The first text is written out twice. What happens to the cosine, and why does that suit
        texts?
    Key: Nothing: the dot product and one length both double. A long text and a short one on the
        same matter should count as alike."""


def a_step_downhill(draw: Draw) -> str:
    x, w, rate = (
        draw.steps(2, 1, 3),
        [draw.step(0.2, 0.8, 0.2), draw.step(-0.9, -0.3, 0.2)],
        draw.one(0.1, 0.2, 0.5),
    )
    score = np.dot(x, w)
    p = agreed(
        exercises.probability.reference(["a"] * x[0] + ["b"] * x[1], dict(zip("ab", w)), 0),
        expit(score),
    )
    return f"""Logistic regression with no bias has the weights {num(w)}. A positive text (y = 1)
        has the counts {num(x)}. The gradient of its loss is (p − y) times the counts.
    Find: What is p?
    Key: The score is {added(np.multiply(x, w))} = {num(score)}, so p = {num(p)}.
    Find: What are the weights after one step with a learning rate of {num(rate)}?
    Key: The gradient is {num((p - 1) * np.array(x))}. Subtract {num(rate)} times that:
        {num(w - rate * (p - 1) * np.array(x))}.
    Why: A word occurs in just one training text. With no penalty, what happens to its weight as
        training goes on?
    Key: It keeps growing towards that text's label, since p − y shrinks but never reaches 0 or
        changes sign. The model memorizes the text by its rare word."""
