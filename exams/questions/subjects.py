import numpy as np
from torch import nn

from exams.working import (
    Draw,
    agreed,
    listed,
    num,
    parameters,
)
from textnb.lessons.subjects import exercises


def softmax(draw: Draw) -> str:
    scores, shift = draw.steps(3, -1, 2.5, 0.5), draw.step(5, 20, 5)
    powers = np.exp(scores)
    p = agreed(exercises.softmax.reference(np.array([scores]))[0], powers / powers.sum())
    return f"""A text gets the scores {num(scores)} for three classes.
    Find: What are the probabilities?
    Key: The exponentials are {num(powers)}, which sum to {num(powers.sum())}. Dividing gives
        {num(p)}.
    Find: The third class is ruled out. What is now the probability of the first?
    Key: {num(powers[0])} / {num(powers[:2].sum())} = {num(p[0] / (p[0] + p[1]))}.
    Why: What does adding {shift} to every score do to the probabilities, and why?
    Key: Nothing. It multiplies the top and the bottom of each fraction by the same number. Only
        differences between scores matter."""


def precision_and_recall(draw: Draw) -> str:
    found, missed, alarms = draw.step(20, 45, 5), draw.step(5, 15, 5), draw.step(20, 60, 10)
    rest = 1000 - found - missed - alarms
    true = ["spam"] * (found + missed) + ["keep"] * (alarms + rest)
    said = ["spam"] * found + ["keep"] * missed + ["spam"] * alarms + ["keep"] * rest
    f1 = [2 * right / (2 * right + missed + alarms) for right in (found, rest)]
    macro = agreed(exercises.macro_f1.reference(true, said), np.mean(f1))
    return f"""Of 1,000 messages, {found + missed} are spam. A filter flags {found + alarms}
        messages, of which {found} are spam.
    Find: What are its precision and recall for spam?
    Key: {found} / {found + alarms} = {num(found / (found + alarms))}, and {found} /
        {found + missed} = {num(found / (found + missed))}.
    Find: What is the F1 of each class, and their mean?
    Key: It makes {missed + alarms} mistakes, and F1 is 2 × right / (2 × right + mistakes). With
        {found} and {rest} right, that is {listed(f1)}, whose mean is {num(macro)}.
    Why: It now flags only the messages of which it is surer. What happens to recall, and to
        precision?
    Key: Recall cannot rise, since it finds no spam that it missed before. Precision usually rises,
        because false alarms are commoner among the doubtful cases."""


def a_threshold(draw: Draw) -> str:
    probs, belongs = (
        sorted(draw.steps(6, 0.1, 0.95, 0.05), reverse=True),
        [True, *draw.sample([True, True, True, False, False], 5)],
    )
    hits = np.cumsum(belongs)
    precisions = hits / np.arange(1, 7)
    best = agreed(
        exercises.best_recall.reference(probs, belongs, 0.7), hits[precisions >= 0.7].max() / 4
    )
    return f"""Six texts get the probabilities {listed(probs)} of being urgent. In that order, the
        truth is: {", ".join("yes" if right else "no" for right in belongs)}.
    Find: Give the precision of flagging the top one, the top two, and so on.
    Key: The hits run {listed(hits)}, so the precisions are {listed(precisions)}.
    Find: What is the best recall at a precision of at least 0.7?
    Key: The last such cut finds {num(4 * best)} of the 4 urgent texts: {num(best)}.
    Why: Why should that threshold not be chosen on the test texts?
    Key: It would be fitted to their luck, so the precision and recall reported from them would be
        higher than on new texts. Choose it on validation texts."""


def sizes_and_folds(draw: Draw) -> str:
    V, C, folds = draw.step(2000, 9000, 1000), draw.step(3, 8), draw.one(4, 5, 10)
    texts = draw.step(1000, 4000, 200)
    count = agreed(parameters(lambda: nn.Linear(V, C)), V * C + C)
    return f"""A softmax classifier has {num(V)} words and {C} classes. It is judged by {folds}-fold
        cross-validation on {num(texts)} paragraphs, which were cut from 40 documents.
    Find: How many parameters has it?
    Key: A weight for each word and class, and a bias for each class: {num(V)} × {C} + {C} =
        {num(count)}.
    Find: How many paragraphs does each model train on, and how many predictions are scored in all?
    Key: {num(texts)} × {folds - 1} / {folds} = {num(texts * (folds - 1) / folds)}. Each paragraph
        is predicted once: {num(texts)}.
    Why: The paragraphs are dealt into folds at random. What is wrong with that, and what is the
        cure?
    Key: Paragraphs of one document share its names and habits, so the model recognizes documents,
        and the score is too high for new ones. Keep each document in one fold."""
