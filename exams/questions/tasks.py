import math

from exams.working import (
    Draw,
    added,
    agreed,
    num,
)
from textnb.lessons.tasks import exercises


def against_the_baseline(draw: Draw) -> str:
    total, share, gap = draw.step(200, 1000, 100), draw.step(80, 94, 2), draw.step(1, 4)
    common, right = total * share // 100, total * (share - gap) // 100
    labels = ["keep"] * common + ["spam"] * (total - common)
    baseline = agreed(exercises.baseline_accuracy.reference(labels, labels), common / total)
    guesses = labels[:right] + ["wrong"] * (total - right)
    accuracy = agreed(exercises.accuracy.reference(guesses, labels), right / total)
    return f"""Of {num(total)} held-out messages, {common} are to be kept and the rest are spam. The
        training messages have the same shares. A filter labels {right} of the held-out ones
        rightly.
    Find: What is the filter's accuracy?
    Key: {right} / {num(total)} = {num(accuracy)}.
    Find: What is the accuracy of the majority baseline?
    Key: It always says "keep", and so scores {common} / {num(total)} = {num(baseline)}.
    Why: Could the filter still be more useful than the baseline? Explain.
    Key: Yes. The baseline catches no spam. The filter may catch most of it, and lose its accuracy
        on false alarms. Accuracy does not say which mistakes were made."""


def a_leak(draw: Draw) -> str:
    total, leaked, honest = draw.step(200, 800, 200), draw.step(10, 40, 5), draw.step(60, 80, 10)
    copies = total * leaked // 100
    valid = [f"Review {i}" for i in range(total)]
    found = len(exercises.leaked.reference([text.upper() for text in valid[:copies]], valid))
    fresh = total - agreed(found, copies)
    right = copies + fresh * honest // 100
    return f"""A classifier is right on {right} of {total} validation texts. It turns out that
        {copies} of those {total} are copies of training texts, and that it is right on every copy.
    Find: What accuracy was reported?
    Key: {right} / {total} = {num(right / total)}.
    Find: What accuracy should be expected on new texts?
    Key: Leave the copies out: ({right} − {copies}) / {fresh} = {num((right - copies) / fresh)}.
    Why: Two models are compared on this split. Which kind of model does the leak favour, and why?
    Key: One that memorizes its training texts. It gets every copy right whether or not it has
        learned anything general, so it can be ranked above a better model."""


def the_next_word(draw: Draw) -> str:
    good, bad, long, film = draw.steps(4, 2, 9)
    words = ("a good " * good + "a bad " * bad + "a long " * long).split()
    total = good + bad + long
    p = agreed(exercises.next_word_probabilities.reference(words, ["a"])["good"], good / total)
    return f"""In some text, "a" is followed by "good" {good} times, by "bad" {bad} times and by
        "long" {long} times, and by nothing else. Of the words after "good", {film} in 10 are
        "film". A model predicts each word from the one before, by these shares.
    Find: What is the probability of "good" after "a"?
    Key: {good} / ({added([good, bad, long])}) = {num(p)}.
    Find: A text has begun with "a". What is the probability that it goes on "good film"?
    Key: {num(p)} × {num(film / 10)} = {num(p * film / 10)}.
    Why: Why does text drawn from this model read well two words at a time, and mean nothing as a
        whole?
    Key: Each word depends on the one before alone. So every pair has occurred in real text, but
        nothing ties a word to anything said earlier."""


def is_it_better(draw: Draw) -> str:
    total, a, gain = (
        draw.one(400, 900, 1600),
        draw.step(0.7, 0.9, 0.05),
        draw.step(0.003, 0.009, 0.001),
    )
    margin = 2 * math.sqrt(a * (1 - a) / total)
    return f"""An accuracy a, measured on n texts, is uncertain by about 2√(a(1 − a)/n) either way.
        A model scores {num(a)} on {num(total)} validation texts.
    Find: How uncertain is that?
    Key: 2√({num(a)} × {num(1 - a)} / {num(total)}) = {num(margin)}.
    Find: How many texts would bring the uncertainty down to 0.01?
    Key: 4 × {num(a)} × {num(1 - a)} / 0.01² = {num(4 * a * (1 - a) / 1e-4)}.
    Why: You try fifty settings on these texts, and the best scores {num(a + gain)}. What should you
        expect of it on the test split, and why?
    Key: Probably less. The gain is well within chance, and picking the best of fifty also picks the
        luckiest. The test split had no part in that choice."""
