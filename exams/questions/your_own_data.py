import math

import numpy as np

from exams.working import (
    Draw,
    added,
    agreed,
    listed,
    num,
    require,
)
from textnb.classify.comparison import mcnemar
from textnb.lessons.subjects.exercises import macro_f1
from textnb.lessons.your_own_data import exercises


def a_paired_test(draw: Draw) -> str:
    total, wins, losses = draw.step(200, 500, 100), draw.step(7, 10), draw.step(1, 2)
    both, m = total * 3 // 4, wins + losses
    first = np.array([True] * (both + wins) + [False] * (total - both - wins))
    second = np.array(
        [True] * both + [False] * wins + [True] * losses + [False] * (total - both - m)
    )
    ways = [math.comb(m, k) for k in range(losses + 1)]
    p = agreed(mcnemar(first, second), 2 * sum(ways) / 2**m)
    return f"""Two models label the same {total} texts. Both are right on {both}, only the first on
        {wins}, and only the second on {losses}.
    Find: What are their accuracies?
    Key: {both + wins} / {total} = {num(first.mean())}, and {both + losses} / {total} =
        {num(second.mean())}.
    Find: What is the exact p-value of McNemar's test?
    Key: The chance of a split at least so uneven in {m} tosses, either way round: 2 ×
        ({added(ways)}) / {num(2**m)} = {num(p)}.
    Why: Their accuracies' intervals overlap. Why does that not show a tie?
    Key: Most of each interval comes from which texts were drawn, and that luck is shared. A paired
        test leaves it out, and looks only at where they differ."""


def a_rare_class(draw: Draw) -> str:
    urgent, found, alarms = draw.step(30, 60, 10), draw.step(15, 25, 5), draw.step(30, 50, 10)
    true = [1] * urgent + [0] * (1000 - urgent)
    said = [1] * found + [0] * (urgent - found) + [1] * alarms + [0] * (1000 - urgent - alarms)
    wrong, routine = urgent - found + alarms, 1000 - urgent
    lazy = agreed(macro_f1.reference(true, [0] * 1000), routine / (routine + 1000))
    f1 = [2 * right / (2 * right + wrong) for right in (found, routine - alarms)]
    return f"""Of 1,000 tickets, {urgent} are urgent. One model calls all of them routine. Another
        finds {found} urgent ones, with {alarms} false alarms.
    Find: What are the first's accuracy and macro-F1?
    Key: {num(routine / 1000)}. Its F1s are 0 and {num(2 * lazy)}, whose mean is {num(lazy)}.
    Find: What are the second's?
    Key: It makes {wrong} mistakes: {num(1 - wrong / 1000)}. Its F1s are {listed(f1)}, whose mean is
        {num(agreed(macro_f1.reference(true, said), np.mean(f1)))}.
    Why: What must you know to choose between them?
    Key: What a missed urgent ticket costs beside a false alarm. Accuracy takes the two costs as
        equal, and so favours ignoring the rare class."""


def abstaining(draw: Draw) -> str:
    sure = sorted(draw.steps(8, 0.52, 0.98, 0.02), reverse=True)
    right, kept = [True, True, *draw.sample([True] * 3 + [False] * 3, 6)], draw.step(4, 6)
    threshold = round(sure[kept - 1] - 0.01, 2)
    share, accuracy = agreed(
        exercises.when_sure.reference(sure, right, threshold), [kept / 8, np.mean(right[:kept])]
    )
    require(accuracy > 5 / 8)
    return f"""A model's confidences on eight texts are {listed(sure)}. It is wrong on numbers
        {listed(np.flatnonzero(np.logical_not(right)) + 1)}. It passes a text to a person if its
        confidence is below {num(threshold)}.
    Find: What share does it answer, and how accurately?
    Key: {kept} / 8 = {num(share)}, with {sum(right[:kept])} right: {num(accuracy)}.
    Find: The person is always right. How accurate are the two together, beside the model alone?
    Key: {8 - kept + sum(right[:kept])} / 8 = {num((8 - kept + sum(right[:kept])) / 8)}, beside 5 /
        8 = 0.625.
    Why: Why are the most confident mistakes the ones to read first?
    Key: They are not near misses. They show something that the model has learned wrongly, or a
        label that is itself wrong."""


def repeated_rows(draw: Draw) -> str:
    texts, held = draw.step(500, 2000, 250), draw.one(0.1, 0.2, 0.25)
    honest = draw.step(0.6, 0.8, 0.05)
    return f"""A file holds {num(texts)} different texts, each twice. Every row is held out with the
        chance {num(held)}, whatever happens to its twin. A model is always right on a text that it
        has trained on, and has the accuracy {num(honest)} on others.
    Find: How many held-out rows can be expected, and how many of them have a twin in training?
    Key: {num(2 * texts)} × {num(held)} = {num(2 * texts * held)}, of which a share of
        {num(1 - held)} does: {num(2 * texts * held * (1 - held))}.
    Find: What accuracy will be reported?
    Key: {num(1 - held)} × 1 + {num(held)} × {num(honest)} = {num(1 - held + held * honest)}.
    Why: How should the file be split? Would more data cure the fault without that?
    Key: With all copies of a text on one side. More data would not: the share of held-out rows with
        a twin in training stays the same."""
