import numpy as np

from exams.working import (
    Draw,
    added,
    agreed,
    listed,
    num,
)
from textnb.lessons.language_models import exercises
from textnb.models.kneser_ney import interpolate, perplexity


def a_perplexity(draw: Draw) -> str:
    probs = draw.steps(4, 0.05, 0.5, 0.05)
    logs = np.log(probs)
    found = agreed(perplexity(logs), np.prod(probs) ** -0.25)
    return f"""A model gives the three tokens of a text, and then its end, the probabilities
        {listed(probs)}.
    Find: What is the text's log-probability?
    Key: {added(logs)} = {num(logs.sum())}.
    Find: What is the perplexity?
    Key: There are four predictions: exp({num(-logs.sum())} / 4) = {num(found)}.
    Why: A model of characters has a lower perplexity on this text. Why does that not show it to be
        better?
    Key: Perplexity is an average for each token, and it cuts the text into more and easier tokens.
        Compare the probabilities of the whole text."""


def add_k(draw: Draw) -> str:
    seen, context, V, k = (
        draw.step(3, 9),
        draw.step(20, 60, 10),
        draw.one(1000, 2000, 5000),
        draw.one(0.1, 0.5, 1),
    )
    kinds = draw.step(6, 12)
    bottom = context + k * V
    return f"""A context has been seen {context} times, with {kinds} different words after it. One
        of them, "film", came {seen} times. The vocabulary has {num(V)} words. Smooth by adding k =
        {num(k)} to every count.
    Find: What is the probability of "film", before smoothing and after?
    Key: {seen} / {context} = {num(seen / context)}, and ({seen} + {num(k)}) / ({context} +
        {num(k * V)}) = {num((seen + k) / bottom)}.
    Find: How much probability now goes to the words never seen in this context?
    Key: ({num(V)} − {kinds}) × {num(k)} / {num(bottom)} = {num((V - kinds) * k / bottom)}.
    Why: Besides its size, what is wrong with how that share is divided? What does Kneser-Ney do
        instead?
    Key: Every unseen word gets the same, common or not. Kneser-Ney divides it by a shorter
        context's probabilities."""


def kneser_ney(draw: Draw) -> str:
    seen, context, kinds = draw.step(3, 8), draw.step(20, 40, 5), draw.step(4, 10, 2)
    lower, other = draw.steps(2, 0.02, 0.2, 0.02)
    p = agreed(
        interpolate(seen, context, kinds, lower, 0.75),
        (seen - 0.75 + 0.75 * kinds * lower) / context,
    )
    unseen = agreed(interpolate(0, context, kinds, other, 0.75), 0.75 * kinds * other / context)
    return f"""A Kneser-Ney bigram model has the discount D = 0.75. "the" occurs {context} times,
        before {kinds} different words. The lower order gives "film" {num(lower)} and "plot"
        {num(other)}.
    Find: "the film" occurs {seen} times. What is p(film | the)?
    Key: It keeps {num(seen - 0.75)}, and gets 0.75 × {kinds} × {num(lower)} =
        {num(0.75 * kinds * lower)}. Over {context}, that is {num(p)}.
    Find: "the plot" never occurs. What is p(plot | the)?
    Key: 0.75 × {kinds} × {num(other)} / {context} = {num(unseen)}.
    Why: "Angeles" is a common word, yet the lower order gives it little. Why is that right?
    Key: The lower order counts the different words that a word follows. It matters for new pairs,
        and a word that only ever follows "Los" is unlikely in one."""


def temperature(draw: Draw) -> str:
    p = np.array(draw.probabilities(3))
    cold = agreed(exercises.with_temperature.reference(p, 0.5), p**2 / (p**2).sum())
    warm = agreed(exercises.with_temperature.reference(p, 2), p**0.5 / (p**0.5).sum())
    return f"""Three tokens have the probabilities {num(p)}. A temperature τ raises each to the
        power 1/τ, and scales them to sum to 1.
    Find: What are they at τ = 0.5?
    Key: The squares are {num(p**2)}, which sum to {num((p**2).sum())}: {num(cold)}.
    Find: And at τ = 2?
    Key: The roots are {num(p**0.5)}, which sum to {num((p**0.5).sum())}: {num(warm)}.
    Why: Why must a bigram model fall into a loop as τ nears 0, unless it reaches the end token?
    Key: It always takes the likeliest token, which depends on the last token alone. The vocabulary
        is finite, so some token comes again, and all that followed it repeats."""
