"""Each solution earns full marks, each untouched handout none, and wrong answers are caught."""

import re
from functools import cache

import nbformat
import pytest

from textnb.grading.masters import Master, code_to_run
from textnb.grading.questions import UNDER_GRADER, run_case
from textnb.teaching.student import lone_handouts
from tools.assignments import HANDOUTS, handout_text, secrets, solution_faults, untouched_faults
from tools.notebooks import NBS, ROOT, masters, needs

SEED = 2718  # not the public tests'


def downloads(path):
    return pytest.mark.needs(*{n for cell in nbformat.read(path, 4).cells for n in needs(cell)})


every_master = pytest.mark.parametrize("path", masters(), ids=lambda path: path.stem)
with_its_data = pytest.mark.parametrize(
    "path", [pytest.param(path, marks=downloads(path), id=path.stem) for path in masters()]
)


@with_its_data
def test_the_solution_earns_full_marks(path):
    assert solution_faults(Master(path), SEED) == []


@with_its_data
def test_the_untouched_handout_earns_none(path):
    assert untouched_faults(Master(path), SEED) == []


@every_master
def test_the_handout_is_up_to_date(path):
    stored = (HANDOUTS / path.name).read_text(encoding="utf-8")
    assert stored == handout_text(path), "run python -m tools.assignments"


@every_master
def test_the_handout_gives_nothing_away(path):
    handout = lone_handouts(NBS)[f"assignments/{path.name}"]
    nbformat.validate(handout)
    text = "\n".join(cell["source"] for cell in handout["cells"])
    hidden = secrets(path)
    for cell in nbformat.read(path, 4).cells:
        assert not cell.get("outputs")
        if {"solution", "answer", "rubric"} & set(cell.metadata.get("tags", [])):
            hidden.append(cell.source.split("# Solution\n")[-1])
    assert "%pip install" in text and [secret for secret in hidden if secret in text] == []


def test_the_site_lists_each_handout_and_no_other():
    page = (NBS / "guide" / "assignments.ipynb").read_text(encoding="utf-8")
    listed = re.findall(r"\.\./assignments/(\w+\.ipynb)", page)
    names = [path.name for path in masters()]
    assert sorted(path.name for path in HANDOUTS.iterdir()) == names
    assert listed == names, "make refresh NB=nbs/guide/assignments.ipynb"


@cache
def opened(number):
    master = Master(next((ROOT / "assignments").glob(f"{number}_*.ipynb")))
    tests = {"__name__": "tests", UNDER_GRADER: True}
    exec(master.tests(), tests)
    return "\n".join(code_to_run(master.handout(solved=True)).values()), tests


def passes(number, question, test, old="", new=""):
    """Whether the solution, with `old` replaced by `new`, passes a hidden test."""
    source, tests = opened(number)
    assert not old or source.count(old) == 1
    names = {"__name__": "__main__", UNDER_GRADER: True}
    exec(source.replace(old, new) if old else f"{source}\n{new}", names)
    tested = tests[f"q{question}"]
    return run_case(tested.cases[test], tested.rules, names, SEED)[0] == "passed"


@pytest.mark.needs("multi30k", "banking77", "scitldr")
@pytest.mark.parametrize(
    "slip",
    [
        (1, 1, "words_and_signs_in_any_script", r" ?[\p{Letter}\p{Mark}]+", r" ?\p{Letter}+"),
        (1, 1, "white_space_of_every_kind", r"\s+?(?= [^\s\p{Number}])", r"\s+(?!\S)"),
        (1, 3, "it_stops_when_no_pair_repeats", "-total < 2", "-total < 1"),
        (1, 3, "the_commonest_pair_is_merged", "totals[pair] += weights[w]", "totals[pair] += 1"),
        (1, 6, "special_tokens_of_any_spelling", "key=len, reverse=True", "key=len"),
        (
            1,
            6,
            "special_tokens_of_any_spelling",
            "map(regex.escape, longest_first)",
            "longest_first",
        ),
        (1, 7, "a_cut_may_fall_anywhere", "min(len(data), 3)", "min(len(data), 2)"),
        (2, 1, "random_documents_are_counted", "in set(document)", "in document"),
        (2, 3, "scores_of_any_size", "scores.max(axis=1, keepdims=True)", "scores.max()"),
        (2, 5, "the_gradients_are_right", " + penalty * W", ""),
        (2, 6, "small_features_and_a_weak_penalty", "steps=1500", "steps=10"),
        (2, 7, "random_splits_in_either_direction", "min(1, 2 * sum", "min(2, 2 * sum"),
        (3, 2, "random_counts_give_their_discounts", "min(found) > 0", "True"),
        (3, 3, "order_two", "update(seen.keys())", "update(seen)"),
        (3, 3, "order_one", "self.lowest.copy()", "self.lowest"),
        (3, 4, "the_three_steps_come_in_order", "top_p) + 1 :", "top_p) :"),
        (3, 4, "ties_zeros_and_extremes", "(p / p.max())", "p"),
        (3, 6, "up_to_two_slips", "if not close.isdisjoint(one_slip(word, set(typed)))", ""),
        (3, 7, "no_other_reading_is_better", "best[x][0] + place[x]", "best[x][0]"),
    ],
    ids=lambda slip: slip[2],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_usual_slip_is_caught(slip):
    assert not passes(*slip)


REPLACING = """
def encode(self, text, allow_special=False):
    ids = "\\uffff".join(piece.encode().decode("latin-1") for piece in pieces(text))
    for (a, b), new in self.made.items():
        ids = ids.replace(chr(a) + chr(b), chr(new))
    return [ord(i) for i in ids if i != "\\uffff"]
Tokenizer.encode = encode
"""
ADAM = """
def train_logistic(X, y, C, penalty):
    weights = [np.zeros((X.shape[1], C)), np.zeros(C)]
    means, squares = [0, 0], [0, 0]
    for step in range(1500):
        for k, gradient in enumerate(loss_and_gradient(*weights, X, y, penalty)[1:]):
            means[k] = 0.9 * means[k] + 0.1 * gradient
            squares[k] = 0.99 * squares[k] + 0.01 * gradient**2
            weights[k] -= 0.05 * (1 - step / 1500) * means[k] / (np.sqrt(squares[k]) + 1e-8)
    return weights
"""
BY_SEARCH = """
def near(self, typed, slips):
    found = {typed}
    for _ in range(slips):
        found = {new for old in found for new in one_slip(old, set("".join(self.words)))} | found
    return found & self.words
Lexicon.near = near
"""


@pytest.mark.needs("multi30k", "banking77", "scitldr")
@pytest.mark.parametrize(
    ("number", "question", "test", "design"),
    [
        (1, 6, "a_long_piece_is_encoded_in_time", REPLACING),
        (2, 6, "large_features", ADAM),
        (2, 6, "small_features_and_a_weak_penalty", ADAM),
        (3, 6, "up_to_one_slip", BY_SEARCH),
    ],
    ids=["replacing", "adam-large", "adam-small", "search"],
)
def test_another_sound_design_passes(number, question, test, design):
    assert passes(number, question, test, new=design)
