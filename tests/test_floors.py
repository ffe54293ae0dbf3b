"""Imports run downwards only, by the table of floors on the architecture page."""

import ast
import re
from collections import defaultdict
from importlib.util import resolve_name

import nbformat

from tools.notebooks import NBS, ROOT

BUILD_TOOLS = {"nbdev", "fastcore", "execnb", "pytest", "tools", "benchmarks", "exams"}
PEERS = {"gensim", "fasttext", "tiktoken", "nltk"}


def floors():
    """Each top-level module's floor, counted from the ground."""
    cells = nbformat.read(NBS / "guide" / "architecture.ipynb", as_version=4).cells
    section = "\n".join(cell.source for cell in cells).split("## Floors")[1].split("\n## ")[0]
    rows = [line.split("|")[2] for line in section.splitlines() if line.startswith("|")][2:]
    return {
        name: floor for floor, row in enumerate(rows[::-1]) for name in re.findall(r"`(\w+)", row)
    }


def modules():
    paths = [path for path in (ROOT / "textnb").rglob("*.py") if path.name != "_modidx.py"]
    return {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in paths}


def imports():
    """Every (module, what it imports), those inside functions included."""
    for module, path in modules().items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                source = resolve_name(relative, module.rpartition(".")[0])
                yield from ((module, f"{source}.{alias.name}") for alias in node.names)


def test_every_module_has_a_floor():
    assert {module.split(".")[1] for module in modules()} - {"__init__"} == set(floors())


def test_imports_run_downwards():
    floor_of = floors()

    def floor(name):
        """`textnb` and its public names reach every floor, so they count as the top one."""
        return floor_of.get(f"{name}.".split(".")[1], max(floor_of.values()))

    ours = [(module, name) for module, name in imports() if name.split(".")[0] == "textnb"]
    assert ours
    assert [(module, name) for module, name in ours if floor(name) > floor(module)] == []


def test_the_library_imports_neither_the_lessons_nor_their_teaching_aids():
    def importers(package):
        return {m.split(".")[1] for m, name in imports() if name.startswith(f"textnb.{package}.")}

    assert importers("lessons") <= {"lessons", "cli"}
    assert importers("teaching") <= {"lessons", "teaching", "cli"}


def test_the_package_imports_neither_its_build_tools_nor_its_peers():
    assert [pair for pair in imports() if pair[1].split(".")[0] in BUILD_TOOLS | PEERS] == []


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for module, path in modules().items():
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(module)
    assert homes["TextClassifier"] == ["textnb.classify.classifier"]
    assert {name: found for name, found in homes.items() if len(found) > 1} == {}
