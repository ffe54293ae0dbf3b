"""Whatever is imported is declared in settings.ini, and whatever is declared is pinned."""

import re
import sys
from configparser import ConfigParser
from importlib.metadata import packages_distributions

import nbformat
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tools.notebooks import ROOT, notebooks

OURS = {"textnb", "tools", "tests", "benchmarks", "exams", "conftest"}
IMPORT = re.compile(r"^ *(?:from (\w+)[\w.]* import |import (\w+)[\w.]*(?: as \w+)?$)", re.M)


def requirements(*extras):
    settings = ConfigParser()
    settings.read(ROOT / "settings.ini", encoding="utf-8")
    keys = ["requirements", *(f"{extra}_requirements" for extra in extras)]
    return [Requirement(line) for key in keys for line in settings["DEFAULT"][key].split()]


def sources(part):
    if part != "nbs":
        return {path: path.read_text(encoding="utf-8") for path in (ROOT / part).rglob("*.py")}
    books = {path: nbformat.reads(path.read_text(encoding="utf-8"), 4) for path in notebooks()}
    return {
        path: "\n".join(cell.source for cell in book.cells if cell.cell_type == "code")
        for path, book in books.items()
    }


@pytest.mark.parametrize(
    ("part", "extras"),
    [
        ("textnb", ["lab", "grading"]),
        ("nbs", ["lab", "grading", "dev"]),
        ("tests", ["lab", "grading", "dev"]),
        ("tools", ["lab", "grading", "dev"]),
        ("benchmarks", ["lab", "dev", "bench"]),
        ("exams", ["lab", "dev"]),
    ],
)
def test_every_imported_package_is_declared(part, extras):
    declared = {canonicalize_name(requirement.name) for requirement in requirements(*extras)}
    owners = packages_distributions()
    imported = {
        "".join(match): path.name
        for path, source in sources(part).items()
        for match in IMPORT.findall(source)
    }
    undeclared = {
        module: place
        for module, place in imported.items()
        if module not in sys.stdlib_module_names | OURS
        if declared.isdisjoint(map(canonicalize_name, owners.get(module, [module])))
    }
    assert imported and not undeclared


def test_every_requirement_has_a_pin_that_it_admits():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [line.split("==") for line in lines if not line.startswith("#")]
    versions = {canonicalize_name(name): version for name, version in pins}
    for requirement in requirements("lab", "grading", "dev", "bench"):
        assert versions[canonicalize_name(requirement.name)] in requirement.specifier, requirement
