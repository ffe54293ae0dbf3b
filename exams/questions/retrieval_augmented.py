import numpy as np

from exams.working import (
    Draw,
    agreed,
    listed,
    num,
    require,
)
from textnb.lessons.retrieval_augmented import exercises
from textnb.text.answers import answer_f1, answer_words, exact_match


def marking_an_answer(draw: Draw) -> str:
    truth = draw.one("the Red Sea", "a stone bridge", "the old town hall", "in late spring")
    before, after = (
        draw.one("It was", "I think it was", "Surely"),
        draw.one("", " of course", " then"),
    )
    answer = f"{before} {truth}{after}."
    said, true = len(answer_words(answer)), len(answer_words(truth))
    return f"""The true answer is "{truth}". A model replies "{answer}" Case, punctuation and
        articles do not count.
    Find: What are the reply's precision and recall?
    Key: It has all {true} true words among its {said}: {num(true / said)} and 1.
    Find: What are its exact match and its F1?
    Key: {int(exact_match(answer, truth))}, and 2 × {true} / ({said} + {true}) =
        {num(agreed(answer_f1(answer, truth), 2 * true / (said + true)))}.
    Why: Why are these scores unfair when a chat model is compared with a terse one?
    Key: They count every extra word as an error, so a right sentence can score below a short wrong
        answer."""


def whose_fault(draw: Draw) -> str:
    recall, reading = draw.steps(2, 0.5, 0.9, 0.05)
    options = [(1 + recall) / 2 * reading, recall * (1 + reading) / 2]
    return f"""A retriever brings the answer for a share {num(recall)} of the questions. The reader
        gets {num(reading)} of those right, and none of the others.
    Find: What share is right, and what could a perfect reader reach?
    Key: {num(recall)} × {num(reading)} = {num(recall * reading)}, and {num(recall)}.
    Find: You can halve the failures of one of the two. Which is better?
    Key: The {"retriever's" if options[0] > options[1] else "reader's"}. A better retriever gives
        {num(options[0])}, and a better reader {num(options[1])}.
    Why: More chunks in the prompt raise the recall. Why may the answers not improve?
    Key: They also offer more wrong things to copy, so the reader gets a smaller share right."""


def when_to_answer(draw: Draw) -> str:
    sure, cost = sorted(draw.steps(5, 0.3, 0.95, 0.05), reverse=True), draw.step(2, 4)
    right = [True, *draw.sample([True, True, False, False], 4)]
    running = np.cumsum([1 if each else -cost for each in right])
    best = agreed(exercises.best_points.reference(sure, right, cost), running.max())
    return f"""A right answer earns 1 point, a wrong one loses {cost}, and silence earns 0. Five
        answers have the probabilities {listed(sure)}. Numbers
        {listed(np.flatnonzero(np.logical_not(right)) + 1)} are wrong.
    Find: What is the most that a threshold on the probability earns here?
    Key: From the surest down, the totals are {listed(running)}. The most is {num(best)}.
    Find: A new answer is right with the chance p. Above which p does it pay to give it?
    Key: p − {cost}(1 − p) > 0 above {cost} / {cost + 1} = {num(cost / (cost + 1))}.
    Why: An answer is very probable, and cites a chunk that holds it. Why may it still be false?
    Key: The model may have copied the wrong words, or the chunk may be untrue. Retrieval ranks
        texts by how they match, and nothing checks their truth."""


def filling_a_prompt(draw: Draw) -> str:
    lengths, ranking, room = (
        draw.steps(5, 20, 90, 10),
        draw.sample(range(5), 5),
        draw.step(120, 160, 10),
    )
    taken = exercises.fill_prompt.reference(ranking, lengths, room)
    require(len(taken) == 3 and ranking[2] not in taken)
    used = sum(lengths[row] for row in taken)
    return f"""Chunks 0 to 4 have {listed(lengths)} tokens. A search ranks them in the order
        {listed(ranking)}. Go down the ranking, and take each chunk that still fits in {room}
        tokens.
    Find: Which chunks are taken?
    Key: {listed([row for row in ranking if row in taken])}. Chunk {ranking[2]} does not fit when
        its turn comes.
    Find: How many tokens are left over?
    Key: {room} − {used} = {room - used}.
    Why: Shorter chunks would waste less of the prompt. What do they lose?
    Key: Their context. A sentence that starts "He then" has lost its subject, so a search for his
        name misses it, and the reader cannot use it."""
