import importlib
import pkgutil

import pytest

import textnb.exercises
from textnb.exercises.exercise import Exercise, exercise, same

EXERCISES = {
    f"{module.name}.{name}": value
    for module in pkgutil.iter_modules(textnb.exercises.__path__)
    for name, value in vars(importlib.import_module(f"textnb.exercises.{module.name}")).items()
    if isinstance(value, Exercise)
}


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes_and_each_slip_fails_by_name(name):
    task = EXERCISES[name]
    assert task.check(task.reference).status == "right"
    assert f"def {task.reference.__name__}(" in task.solution().html
    assert "@exercise" not in task.solution().html
    assert task.slips
    for message, wrong in task.slips.items():
        verdict = task.check(wrong)
        assert verdict.status == "wrong"
        assert message in verdict.message


@exercise(cases=lambda: [([3, 1, 2, 9],), ([2, 1],), ([1],)], hint="Use `sorted`.")
def ascending(values):
    return sorted(values)


def test_an_untouched_stub_says_so():
    def stub(values):
        raise NotImplementedError

    assert ascending.check(stub).status == "not attempted"


def test_a_wrong_answer_gets_the_smallest_failing_input():
    details = ascending.check(lambda values: values).details
    assert " ".join(details.split()) == (
        "With values = [2, 1] the right result is [1, 2] but yours returned [2, 1]"
    )


def test_an_error_is_reported_and_not_raised():
    assert "IndexError" in ascending.check(lambda values: values[5]).details


def test_an_answer_that_sorts_in_place_is_told_to_return():
    assert "`return` missing" in ascending.check(lambda values: values.sort()).message


def test_an_answer_is_shown_as_text():
    assert "<script>" not in ascending.check(lambda values: "<script>")._repr_html_()


@pytest.mark.parametrize(
    ("got", "expected"),
    [([1], [1, 1]), ([[1]], [1]), ("1", 1.0), (None, 0.0), ({"a": 1}, {"b": 1}), (0.501, 0.5)],
)
def test_different_results_are_told_apart(got, expected):
    assert not same(got, expected)
