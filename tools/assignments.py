"""Check a master, and write the students' versions: python -m tools.assignments [MASTER...]"""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from textnb.grading.autograder import write_autograder
from textnb.grading.masters import END, SKIP, Master, notebook_of
from textnb.grading.supervisor import mark
from tools.notebooks import ROOT, masters

HANDOUTS = ROOT / "textnb" / "assets" / "assignments"


def handout_text(path: Path) -> str:
    notebook = notebook_of(Master(path).handout())
    return json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def secrets(path: Path) -> list[str]:
    """Words that only a leak would put before a student: the hidden tests' definitions."""
    items = Master(path).coded
    return [f"def {name}(" for item in items for name, points in item.tests.items() if points]


def graded(master: Master, cells: list[dict], seed: int):
    with TemporaryDirectory() as folder:
        write_autograder(master, autograder := Path(folder, "autograder.zip"), seed)
        return mark(cells, autograder)


def solution_faults(master: Master, seed: int, whole: bool = False) -> list[str]:
    """Why the solution falls short of full marks. `whole` runs the cells that the grader skips."""
    cells = master.handout(solved=True)
    for cell in cells if whole else []:
        cell["source"] = cell["source"].replace(END, "").replace(SKIP, "")
    marks = graded(master, cells, seed)
    print(f"The solution earned {sum(marks.points.values()):g} points in {marks.seconds:.0f} s.")
    return marks.notes + [report for report in marks.reports.values() if "❌" in report]


def untouched_faults(master: Master, seed: int) -> list[str]:
    marks = graded(master, master.handout(), seed)
    earned = [f"Untouched, {name} earns {n:g}." for name, n in marks.points.items() if n]
    return earned + [f"Untouched, it is {marks.status}."] * (marks.status != "not attempted")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m tools.assignments", description=__doc__)
    parser.add_argument("master", nargs="*", type=Path, help="to check; none only writes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--whole", action="store_true", help="run what the grader skips, too")
    parser.add_argument("--solution", action="store_true", help="leave out the untouched version")
    options = parser.parse_args()
    HANDOUTS.mkdir(exist_ok=True)
    faults = []
    for path in options.master or masters():
        if path.resolve() in masters():
            (HANDOUTS / path.name).write_text(handout_text(path), encoding="utf-8", newline="\n")
    for master in map(Master, options.master):
        print(master.title, *(f"{item.name}: {item.points:g}" for item in master.items), sep="; ")
        faults += solution_faults(master, options.seed, options.whole)
        faults += [] if options.solution else untouched_faults(master, options.seed)
    sys.exit("\n".join(faults) or 0)
