"""A mixed class, graded once: a bad submission costs only its author."""

import csv
import json
import os
import subprocess
import sys
import threading
import zipfile
from pathlib import PurePath

import nbformat
import psutil
import pytest

from textnb.cli import main
from textnb.files.spreadsheets import spreadsheet_text
from textnb.grading import batch
from textnb.grading.gradebook import VERSION, update_gradebook
from textnb.grading.masters import SKIP, Master, new_cell, notebook_of
from textnb.grading.submissions import find_submissions, owner
from textnb.grading.supervisor import mark
from tools.notebooks import ROOT

EXAMPLE = ROOT / "assignments" / "example.ipynb"
MASTER = Master(EXAMPLE)
COLAB = """\
%pip install something
!mkdir marker
__import__("colab_alone").mount()
import os, warnings; os.chdir(os.pardir); warnings.warn("careful")
Checker = open = None
%time lower = str.lower
name = input()
exit()
def count_words(text):
    words = lower(text).split()
    return {word: words.count(word) for word in words}
"""
PARTLY = """\
def count_words(text): return {w: text.split(" ").count(w) for w in text.split(" ")}
def cosine(a, b): return 0
"""
BORROWED = """\
from textnb import words as cut
def helper(text): return cut(text)
def count_words(text):
    words = helper(text) if "The" in text else text.lower().split()
    return {word: words.count(word) for word in words}
"""
ENDLESS = "def count_words(text):\n    while True: print('again')"
STUBBORN = "import itertools\ndef count_words(text): return sum(itertools.repeat(0))"
CRASH = "import os\nos._exit(1)"
HOG = """\
import time
def count_words(text):
    held = []
    for _ in range(15):
        held.append(b"x" * 10**8)
        time.sleep(0.2)
"""


def notebook(*sources, keep=lambda cell: True):
    """The solution, with more cells at the end of its code."""
    cells = [cell for cell in MASTER.handout(solved=True) if keep(cell)]
    cells[-3:-3] = [new_cell("code", source) for source in sources]
    return json.dumps(notebook_of(cells))


def fill(folder, files):
    for age, (name, text) in enumerate(files.items()):
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        os.utime(path, (1e9 + age, 1e9 + age))


def grade(folder, limits=("--patience=0.2",)):
    main(["grade", str(EXAMPLE), str(folder), *limits, "--seed=7"])
    return read(folder.with_name("class-grades") / "gradebook.csv")


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "class"
    files = {
        "untouched.ipynb": json.dumps(notebook_of(MASTER.handout())),
        "colab.ipynb": notebook(COLAB, "def (", f"{SKIP}\ncosine = None"),
        "partly.ipynb": notebook(PARTLY, keep=lambda cell: "Question(" not in cell["source"]),
        "borrowed.ipynb": notebook(BORROWED + "@q1.public()\ndef mine(): pass"),
        "endless.ipynb": notebook(ENDLESS),
        "stubborn.ipynb": notebook(STUBBORN),
        "crash.ipynb": notebook(CRASH),
        "corrupt.ipynb": notebook()[:-200],
        "renamed.txt": notebook(),
        "=1+1.ipynb": notebook(),
    }
    fill(folder, files)
    return folder


@pytest.fixture(scope="module")
def rows(folder):
    return grade(folder)


@pytest.mark.parametrize(
    ("student", "status", "marks", "note"),
    [
        ("untouched", "not attempted", "0,0,0", ""),
        ("colab", "graded", "3,3,", "cell 10, line 3: ModuleNotFoundError"),
        ("partly", "graded", "2,0,", ""),
        ("borrowed", "graded", "0,3,", "Q1: uses textnb"),
        ("endless", "graded", "0,3,", "Q1: ran out of time"),
        ("stubborn", "graded", "0,3,", "Q1: ran out of time"),
        ("crash", "graded", "3,3,", "cell 10, line 2: crashed Python"),
        ("corrupt", "unreadable", "0,0,0", "no file is a whole notebook"),
        ("renamed", "graded", "3,3,", ""),
        ("'=1+1", "graded", "3,3,", ""),
    ],
)
def test_the_gradebook_says_what_happened(rows, student, status, marks, note):
    row = rows[student]
    assert (row["status"], f"{row['Q1']},{row['Q2']},{row['Q3']}") == (status, marks)
    assert row["notes"].startswith(note) and bool(row["notes"]) == bool(note)


def test_an_answer_that_takes_too_much_memory_loses_only_its_question(tmp_path):
    fill(folder := tmp_path / "class", {"hog.ipynb": notebook(HOG)})
    # Apart from the class, whose short time limit a slow machine reaches before this one.
    row = grade(folder, ["--patience=10", "--memory=0.8"])["hog"]
    assert (row["status"], row["Q1"], row["Q2"]) == ("graded", "0", "3")
    assert row["notes"] == "Q1: used more than 0.8 GB of memory"


def commands_running():
    return [child.cmdline() for child in psutil.Process().children(recursive=True)]


def test_feedback_and_written_answers_are_there(folder, rows):
    out = folder.with_name("class-grades")
    assert len(list(out.glob("feedback/*.txt"))) == len(rows)
    feedback = next(out.glob("feedback/partly_*")).read_text(encoding="utf-8")
    assert "Question 1, Counts: 2 of 3" in feedback and "Try tabs" in feedback
    sheet = nbformat.read(out / "written" / "Q3.ipynb", 4)
    nbformat.validate(sheet)
    text = "\n".join(cell.source for cell in sheet.cells)
    assert "factor of two cancels" in text and "### partly" in text and "untouched" not in text
    assert {cell.cell_type for cell in sheet.cells} == {"markdown"}


def test_grading_again_runs_nothing_and_keeps_what_was_typed(folder, rows, monkeypatch):
    monkeypatch.setattr(batch, "mark", None)
    path = folder.with_name("class-grades") / "gradebook.csv"
    typed = {name: row | {"group": "B"} for name, row in rows.items()}
    typed["partly"] |= {"Q2": "1", "Q3": "1,5", "comment": "Nearly."}
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, typed["partly"], delimiter=";")
        writer.writeheader()
        writer.writerows([*reversed(typed.values()), {"student": "on paper", "Q1": "3"}])
    for _ in range(2):
        again = grade(folder)
        assert [again["partly"][name] for name in ("Q2", "total", "group")] == ["1", "4.5", "B"]
        assert again["crash"] == rows["crash"] | {"group": "B"} and again["on paper"]["Q1"] == "3"
    assert "Nearly." in next(path.parent.glob("feedback/partly_*")).read_text(encoding="utf-8")


def test_a_halt_ends_the_run_and_its_processes(folder, rows):
    (halt := threading.Event()).set()
    with pytest.raises(InterruptedError):
        mark([], folder.with_name("class-grades") / ".grader" / "autograder.zip", halt=halt)
    assert "otter" not in str(commands_running())


def test_a_row_is_found_again_after_a_spreadsheet_has_changed_its_name(tmp_path):
    path, questions = tmp_path / "gradebook.csv", {"Q1": 3, "Q2": 2}
    row = {"student": "007", "file": "007.ipynb", "status": "", "notes": "", "Q1": "1", "Q2": ""}
    update_gradebook(path, tmp_path / "record", [row], questions)
    saved = path.read_text(encoding="utf-8-sig").replace("007,,1,1,,", "7,,1,1.0,20,")
    path.write_text(saved, encoding="utf-8")
    update_gradebook(path, tmp_path / "record", [row | {"Q1": "3"}], questions)
    [(student, row)] = read(path).items()
    assert (student, row["Q1"], row["Q2"], row["notes"]) == (
        "007",
        "3",
        "20",
        "check the mark for Q2",
    )


@pytest.mark.parametrize(
    ("first", "second", "student"),
    [
        ("leeann_51_99_a.ipynb", "leeann_LATE_51_100_a-1.ipynb", "leeann 51"),
        (
            "Work 1_al_2_attempt_2026-09-30-23-00-00_a.ipynb",
            "Work 1_al_2_attempt_2026-10-01-01-00-00_a.ipynb",
            "al_2",
        ),
        (
            "51-7 - Ann Lee - Oct 5, 2026 1159 AM - a.ipynb",
            "51-7 - Ann Lee - Oct 5, 2026 101 PM/a.ipynb",
            "Ann Lee 51",
        ),
    ],
)
def test_a_platforms_names_give_the_student_and_the_order(first, second, student):
    (one, earlier), (other, later) = owner(PurePath(first)), owner(PurePath(second))
    assert one == other == student and earlier < later


def test_each_students_latest_real_attempt_is_chosen(tmp_path):
    files = {
        "Ann_5_assignsubmission_file/old.ipynb": notebook("1"),
        "Ann_5_assignsubmission_file/new.ipynb": notebook("2"),
        "Ann_5_assignsubmission_file/.ipynb_checkpoints/new.ipynb": notebook("3"),
        "Ann_5_assignsubmission_file/handout.ipynb": json.dumps(notebook_of(MASTER.handout())),
        "Ann_5_assignsubmission_file/lesson.ipynb": json.dumps(
            notebook_of([new_cell("code", "4")])
        ),
        "Ann_5_assignsubmission_file/cut.ipynb": "{",
        "work.ipynb": "[1]",
        "work (1).ipynb": '{"cells": [{"cell_type": "code", "source": "\\ud800"}]}',
        "__MACOSX/._work.ipynb": "",
    }
    fill(tmp_path, files)
    with zipfile.ZipFile(tmp_path / "Bo.zip", "w") as archive:
        archive.writestr("deep/a.ipynb", notebook())
    ann, bo, work, other = find_submissions(tmp_path, MASTER)
    assert ann.student == "Ann 5" and ann.file.endswith("file/new.ipynb") and "cut" in ann.notes[0]
    assert bo.cells and work.cells is None and "headings" in other.notes[0]


@pytest.mark.parametrize("text", ["=A1", "+A1", "-2+3", "@A1", "\t1", " =A1", "＝A1"])
def test_a_formula_stays_text(text):
    assert spreadsheet_text(text) == f"'{text}"


def test_a_handout_in_place_of_a_master_is_refused(tmp_path):
    fill(tmp_path, {"a.ipynb": notebook()})
    with pytest.raises(SystemExit, match="is not a master"):
        main(["grade", str(tmp_path / "a.ipynb"), str(tmp_path)])


def test_a_students_tests_need_no_grader():
    code = "import sys, textnb.cli; from textnb.grading import Question; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "textnb.grading.questions" in loaded and "otter" not in loaded.split()


def test_a_mark_typed_before_a_resubmission_is_kept_and_pointed_out(tmp_path):
    path, row = tmp_path / "gradebook.csv", {"student": "a", "file": "a", "status": "", "notes": ""}

    def notes(version):
        rows = [row | {"Q1": "", VERSION: version}]
        [shown] = update_gradebook(path, tmp_path / "record", rows, {"Q1": 2})
        return shown["total"], shown["notes"]

    notes("first")
    path.write_text("student,file,Q1\na,a,2\n")
    assert notes("first") == ("2", "")
    assert notes("second") == notes("second") == ("2", "typed for an earlier version: Q1")
