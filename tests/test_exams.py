"""Exam papers. Drawing a question also checks its working against the course's code."""

import re

import pytest
from bs4 import BeautifulSoup

from exams.__main__ import main
from exams.paper import all_lessons, chosen_lessons, drawn, paper, templates
from exams.working import agreed, num

QUESTIONS = [(lesson, template) for lesson in all_lessons() for template in templates(lesson)]


def test_there_are_a_hundred_questions_and_four_for_every_lesson():
    assert len({template.__name__ for _, template in QUESTIONS}) == len(QUESTIONS) >= 100
    assert min(len(templates(lesson)) for lesson in all_lessons()) >= 4


@pytest.mark.parametrize("lesson, template", QUESTIONS, ids=[t.__name__ for _, t in QUESTIONS])
def test_seeds_change_a_questions_numbers_and_not_its_shape(lesson, template):
    versions = [drawn(lesson, template, seed) for seed in range(20)]
    assert drawn(lesson, template, 0) == versions[0]
    assert len({str(version) for version in versions}) >= 8
    for version in versions:
        assert [part.is_reasoning for part in version.parts] == [False, False, True]
        text = " ".join([version.stem, *(part.ask + " " + part.key for part in version.parts)])
        assert not re.search(r"\bnan\b|\binf\b|tensor\(|np\.|\d\.\d{9}|[{}]", text), text


def test_a_key_worked_by_hand():
    (lesson,) = chosen_lessons(["1"])
    question = drawn(lesson, templates(lesson)[0], 5)
    total, common, right = map(int, re.findall(r"\d+", question.stem.replace(",", "")))
    assert question.parts[0].key.endswith(f"= {right / total:g}.")
    assert question.parts[1].key.endswith(f"= {common / total:g}.")


def test_working_that_misses_the_courses_answer_is_an_error():
    with pytest.raises(AssertionError):
        agreed([0.5, 0.25], [0.5, 0.26])


def test_numbers_are_written_as_on_paper():
    assert num([1234567, -0.012345, 2.0, 0.1 + 0.2, -1e-17]) == "(1,234,567, −0.0123, 2, 0.3, 0)"


def test_another_seed_keeps_the_questions_and_another_selection_changes_them():
    lessons = chosen_lessons(["1-5"])
    first, resit, other = paper(lessons, 10, 1), paper(lessons, 10, 2), paper(lessons, 10, 1, 1)
    names = [[question.name for question in found] for found in (first, resit, other)]
    assert names[0] == names[1] != names[2] and first != resit
    assert [question.lesson for question in first] == [x for x in lessons for _ in range(2)]


def test_lessons_as_a_teacher_types_them():
    found = [lesson.name[:3] for lesson in chosen_lessons(["9,", "07-8", "7B", "2,1"])]
    assert found == ["01_", "02_", "07_", "07b", "08_", "09_"]


def test_the_command_writes_a_paper_that_gives_nothing_away_and_replaces_none(tmp_path):
    for _ in range(2):
        main(["4", "--seed", "987654", "--title", "<b>Quiz</b>", "--out", str(tmp_path)])
    pages = {path.stem: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    assert sorted(pages) == ["key-1", "key-2", "paper-1", "paper-2"]
    sheet, key = (BeautifulSoup(pages[name], "html.parser") for name in ("paper-1", "key-1"))
    assert sheet.h1.text == "<b>Quiz</b>" and "24 marks" in sheet.text
    assert len(key.select(".key")) == len(sheet.select("li")) == 12
    assert not any(answer.text in sheet.text for answer in key.select(".key"))
    assert "987654" in key.text and "987654" not in pages["paper-1"]


@pytest.mark.parametrize(
    "arguments, cause", [("99", "no lesson 99"), ("1 --questions 5", "have 4 questions")]
)
def test_a_bad_request_names_its_cause(arguments, cause, capsys):
    with pytest.raises(SystemExit):
        main(arguments.split())
    assert cause in capsys.readouterr().err
