import numpy as np
from scipy.sparse import csr_matrix

import textnb
from exams.working import Draw, agreed, listed, num, require
from textnb.lessons.summarization import exercises
from textnb.models.textrank import textrank


def a_round_of_votes(draw: Draw) -> str:
    near, far = draw.steps(2, 0.1, 0.6, 0.1)
    W = np.array([[1, near, 0], [near, 1, far], [0, far, 1]])
    shares = np.array([near, far]) / (near + far)
    r = agreed(
        textrank(csr_matrix(np.linalg.cholesky(W)), 0.85, 1),
        0.05 + 0.85 * np.array([shares[0], 2, shares[1]]) / 3,
    )
    return f"""The second of three sentences has the similarity {num(near)} to the first and
        {num(far)} to the third. Those two share no word. In TextRank each starts with the score
        1/3. A part a = 0.85 of each score is passed on by vote, and the rest is spread evenly.
    Find: In what proportions does each sentence divide its vote?
    Key: The first and third give all to the second. It gives {num(shares[0])} to the first and
        {num(shares[1])} to the third.
    Find: What are the scores after one round?
    Key: 0.05, plus 0.85 / 3 times {num([shares[0], 2, shares[1]])}: {num(r)}.
    Why: A report gives its news once, in words that it never repeats. How does TextRank fare, and
        why?
    Key: Badly. It rewards sentences that resemble the others, and that one gets few votes."""


def rouge(draw: Draw) -> str:
    reference = "the dog bit a man in our park".split()
    shared, extra = draw.step(4, 6), ["today", "again"][: draw.step(1, 2)]
    size = shared + len(extra)
    summary = draw.sample([*draw.sample(reference, shared), *extra], size)
    longest = exercises.common_subsequence.reference(summary, reference)
    require(1 < longest < shared)
    scores = textnb.rouge([" ".join(summary)], [" ".join(reference)])
    return f"""The reference is "{" ".join(reference)}", and a summary is "{" ".join(summary)}".
    Find: What are ROUGE-1's precision, recall and F-score?
    Key: {shared} words are shared: {shared}/{size}, {shared}/8 and
        {num(agreed(scores["ROUGE-1"] / 100, 2 * shared / (size + 8)))}.
    Find: What is ROUGE-L's F-score?
    Key: The longest common subsequence has {longest}: 2 × {longest} / ({size} + 8) =
        {num(agreed(scores["ROUGE-L"] / 100, 2 * longest / (size + 8)))}.
    Why: Make up a false summary that gets a perfect ROUGE-1. What does it show?
    Key: Such as "the man bit a dog in our park". ROUGE-1 counts shared words, and sees neither
        order nor truth."""


def length_and_score(draw: Draw) -> str:
    r, short, long = draw.step(16, 24, 2), draw.step(10, 14, 2), draw.step(50, 80, 10)
    few, many = draw.step(5, 8), draw.step(11, 14)
    reference = [f"w{i}" for i in range(r)]
    scores = [
        textnb.rouge([" ".join(reference[:m] + ["x"] * (size - m))], [" ".join(reference)])[
            "ROUGE-1"
        ]
        / 100
        for m, size in ((few, short), (many, long))
    ]
    agreed(scores, [2 * few / (short + r), 2 * many / (long + r)])
    return f"""A reference has {r} words. One summary has {short} words and shares {few} with it.
        Another has {long} and shares {many}.
    Find: What is the ROUGE-1 recall of each?
    Key: {few} / {r} = {num(few / r)}, and {many} / {r} = {num(many / r)}.
    Find: What is the F-score of each?
    Key: 2 × {few} / {short + r} = {num(scores[0])}, and 2 × {many} / {long + r} = {num(scores[1])}.
    Why: What must be held equal when two summarizers are compared, and which baseline belongs
        beside them?
    Key: The length, since it alone moves the scores. The baseline is lead: the text's opening, at
        that length."""


def a_second_sentence(draw: Draw) -> str:
    r, alike = (
        sorted(draw.probabilities(4), reverse=True),
        [draw.step(0.7, 0.9, 0.1), *draw.steps(2, 0, 0.4, 0.1)],
    )
    left = np.multiply(r[1:], np.subtract(1, alike))
    pick = exercises.second_sentence.reference(r, [[1, *alike]])
    require(pick != 1 and len(set(left.round(6))) == 3)
    return f"""Four sentences have the scores {listed(r)}. The last three have the similarities
        {listed(alike)} to the first, which is picked first.
    Find: Multiply each other score by 1 less its similarity to the first.
    Key: {listed(left)}.
    Find: Which sentence is picked second by the plain scores, and which by these?
    Key: The second by the plain scores, and number {agreed(pick, left.argmax() + 1) + 1} by these.
    Why: Why is TextRank especially likely to put two near copies at the top?
    Key: They give each other most of their votes, and whatever resembles one resembles the
        other."""
