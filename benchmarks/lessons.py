"""Run All, for each lesson: its time, its memory, and how quickly its explorers answer.

    python -m benchmarks.lessons [NUMBER ...]

With numbers, such as 4 7b, only those lessons run again, and the others keep their stored rows.
"""

import json
import os
import sys
from tempfile import TemporaryDirectory

import nbformat

from benchmarks.figures import figure
from benchmarks.harness import report, row, stored, timed
from textnb.teaching.explorer import FRAMES_SETTING
from tools.contents import number
from tools.notebooks import ROOT, execute, lessons

BUDGET, PART_FOUR = 120, 180  # seconds
LONGER = {"16_translation": 300, "17_pretrained": 300}
TOTAL = 25 * 60  # for the lessons before part four
ANSWER = 1 / 3
METHOD = (
    "Each lesson runs from a new kernel, in order, with its downloads at hand. The kernel cache "
    "starts empty, so the lessons that first need a kernel also compile it. Memory is the most "
    "that the kernel's process held. Afterwards each control of each explorer is set, through its "
    "widget, to up to five of its options, and each text box also to two longer texts; the "
    "slowest answer is shown. Lesson 19's explorer trains for each new setting, and has no target."
)
BEFORE = """
from benchmarks.watcher import Watcher
_watcher = Watcher()
"""


def run_all(path):
    """The seconds that the lesson takes, its peak megabytes, and its explorers' slowest answer."""
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(BEFORE))
    notebook.cells.append(nbformat.v4.new_code_cell("_watcher.finish()"))
    _, seconds = timed(lambda: execute(notebook, path.parent))
    found = json.loads(notebook.cells[-1].outputs[-1].text)
    return seconds - found["exploring"], found["megabytes"], found["slowest"]


def in_part_four(name):
    return name >= "20"


def lesson_row(path):
    seconds, megabytes, answer = run_all(path)
    budget = LONGER.get(path.stem, PART_FOUR if in_part_four(path.stem) else BUDGET)
    wording = "{seconds:.0f} s, {megabytes:,.0f} MB; answers in {answer:duration}"
    ours = figure(wording, seconds=seconds, megabytes=megabytes, answer=answer)
    return row(path.stem, ours, "", f"{budget} s", seconds <= budget)


def totals(rows):
    early = {line["job"]: line["textnb"] for line in rows if not in_part_four(line["job"])}
    total = sum(found["seconds"] for found in early.values())
    del early["19_your_own_data"]  # its explorer trains
    slowest = max(found["answer"] for found in early.values())
    minutes = figure("{minutes:.1f} minutes", minutes=total / 60)
    yield row("lessons 1 to 19", minutes, "", "25 minutes", total <= TOTAL)
    answer = figure("{seconds:duration}", seconds=slowest)
    yield row("their slowest answer", answer, "", "0.33 s", slowest <= ANSWER)


def main(numbers):
    os.environ.pop(FRAMES_SETTING, None)
    earlier = {line["job"]: line for line in stored()["lessons"]["rows"]} if numbers else {}
    with TemporaryDirectory() as cache:
        os.environ |= {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": str(ROOT)}
        rows = [
            earlier[path.stem]
            if path.stem in earlier and number(path.stem) not in numbers
            else lesson_row(path)
            for path in lessons()
        ]
    report("lessons", METHOD, [*rows, *totals(rows)], ["torch", "numba", "ipykernel"])


if __name__ == "__main__":
    main(sys.argv[1:])
