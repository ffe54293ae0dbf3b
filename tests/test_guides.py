"""The glossary, the teaching guide and the reference agree with the lessons and the code."""

import inspect
import re
from ast import literal_eval
from functools import cache

import nbformat
import pytest

import textnb
from textnb.base.estimator import new_backend
from textnb.teaching.reference import Entry, arguments, description, members
from tools.contents import parts
from tools.notebooks import NBS

LESSON_LINK = r"\]\(\.\./(\d\db?_\w+\.ipynb)\)"


@cache
def cells(name):
    return nbformat.read(NBS / name, as_version=4).cells


def prose(name):
    return "\n".join(cell.source for cell in cells(name) if cell.cell_type == "markdown")


def test_each_term_of_the_glossary_occurs_in_the_lesson_that_it_links_to():
    glossary = prose("guide/glossary.ipynb")
    entries = re.findall(rf"^\*\*(.+?)\*\* \(\[lesson (\d+b?){LESSON_LINK}", glossary, re.MULTILINE)
    assert len(entries) == glossary.count("\n**") > 0
    terms = [term.lower() for term, _, _ in entries]
    assert terms == sorted(set(terms))
    missing = [
        (term, lesson)
        for term, number, lesson in entries
        if number != lesson.partition("_")[0].lstrip("0")
        or term.lower() not in prose(lesson).replace("*", "").lower()
    ]
    assert missing == []


def test_the_short_path_names_sections_that_exist():
    row = rf"^\| \d:\d\d \| .+?{LESSON_LINK} \|(.+?)\|"
    rows = re.findall(row, prose("guide/teaching.ipynb"), re.MULTILINE)
    assert rows
    missing = [
        (lesson, section)
        for lesson, shown in rows
        for section in re.findall(r"\*(.+?)\*", shown)
        if f"## {section}" not in prose(lesson)
    ]
    assert missing == []


@pytest.mark.parametrize("name", textnb.__all__)
def test_a_public_name_has_a_current_entry_and_an_example(name):
    page = cells("api/index.ipynb")
    places = [n for n, cell in enumerate(page) if cell.source.endswith(f"Entry(textnb.{name})")]
    assert len(places) == 1, f"give {name} an entry in nbs/api/index.ipynb"
    heading, entry, example = page[places[0] - 1 : places[0] + 2]
    assert heading.source.endswith(f"## `{name}`")
    assert f"[`{name}`](#" in prose("api/index.ipynb")
    assert re.search(rf"textnb\.{name}\b", example.source) and example.outputs
    current = Entry(getattr(textnb, name))._repr_markdown_()
    assert entry.outputs[0].data["text/markdown"] == current, "make refresh NB=nbs/api/index.ipynb"


@pytest.mark.parametrize("name", textnb.__all__)
def test_an_entry_explains_every_argument(name):
    thing = getattr(textnb, name)
    shared = " ".join(re.findall(r"^- (.*?): ", prose("api/index.ipynb"), re.MULTILINE))
    methods = {key: member for key, member in members(thing).items() if callable(member)}
    unexplained = [
        f"{key}({argument})"
        for key, function in {name: thing, **methods}.items()
        for argument in arguments(function)
        if f"`{argument}`" not in shared + description(function)
    ]
    assert unexplained == []


@pytest.mark.parametrize("name", ["TextClassifier", "LanguageModel", "Translator"])
def test_an_entry_gives_the_defaults_with_which_each_model_is_built(name):
    estimator = getattr(textnb, name)
    backends = inspect.getmodule(estimator).BACKENDS
    entry = Entry(estimator)._repr_markdown_()
    for model in backends:
        line = re.search(rf'^- `"{model}"`: .*', entry, re.MULTILINE)[0]
        stated = {key: literal_eval(value) for key, value in re.findall(r"`(\w+)=(.*?)`", line)}
        built = new_backend(estimator(model), backends)
        assert stated and stated == {key: getattr(built, key) for key in stated}


@pytest.mark.parametrize(("plan", "weeks", "hours"), [("A semester", 13, 120), ("A module", 6, 55)])
def test_a_plans_hours_add_up(plan, weeks, hours):
    of_lesson = {f"{x.name}.ipynb": x.hours for lessons in parts().values() for x in lessons}
    section = prose("guide/teaching.ipynb").split(f"## {plan}")[1].split("\n## ")[0]
    rows = re.findall(r"^\| \d+ \|(.*)\| ([\d.]+) \|$", section, re.MULTILINE)
    for work, total in rows:
        reading = sum(of_lesson[name] for name in re.findall(LESSON_LINK, work))
        assert reading + sum(map(float, re.findall(r"\(([\d.]+) h\)", work))) == float(total), work
    assert len(rows) == weeks
    assert sum(float(total) for _, total in rows) == pytest.approx(hours, abs=3)
