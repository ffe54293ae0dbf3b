"""The package as a user gets it: installed outside the checkout, from a wheel or a git URL."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import nbformat
import pandas as pd
import pytest

from tools.assignments import secrets
from tools.notebooks import NBS, masters, notebooks


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_installed_package_serves_the_course_and_runs_lesson_4_and_the_readme(
    origin, repository, environment, start_lab, tmp_path
):
    def python(*arguments):
        subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=environment, check=True)

    source = f"git+{repository.as_uri()}"
    if origin == "wheel":  # by way of a source archive, which must then be complete
        python("-m", "build", "--outdir", "dist", shutil.copytree(repository, tmp_path / "clone"))
        (source,) = tmp_path.glob("dist/*.whl")
    installed = tmp_path / "installed"
    python("-m", "pip", "install", "--quiet", "--no-deps", "--target", installed, source)
    environment["PYTHONPATH"] = str(installed)  # comes before the checkout's editable install

    def files(package):
        shipped = [path for path in package.rglob("*.*") if path.suffix != ".pyc"]
        return {path.relative_to(package).as_posix() for path in shipped}

    course = {f"course/{path.relative_to(NBS).as_posix()}" for path in notebooks()}
    course = {name for name in course if not name.startswith("course/lessons/")}
    assert files(installed / "textnb") >= files(repository / "textnb") | course | {"py.typed"}

    assert len(list(installed.glob("textnb/assets/assignments/*"))) == len(masters())
    shipped = [path.read_bytes() for path in installed.rglob("*") if path.is_file()]
    for archive in map(tarfile.open, tmp_path.glob("dist/*.tar.gz")):
        shipped += [archive.extractfile(member).read() for member in archive if member.isfile()]
    everything = b"\n".join(shipped).decode(errors="replace")
    assert [secret for path in masters() for secret in secrets(path) if secret in everything] == []

    address, token = start_lab(shutil.which("textnb", path=installed / "bin"))
    assert sorted(path.name for path in (tmp_path / "course").glob("*/")) == [
        "assignments",
        "guide",
    ]
    get = build_opener(ProxyHandler({}), HTTPCookieProcessor).open
    with get(f"{address}?token={token}") as page:
        assert "/lab/tree/index.ipynb" in page.url and b"JupyterLab" in page.read()
    for name in ("04_bag_of_words.ipynb", "guide/install.ipynb"):
        with get(f"{address}api/contents/{name}?token={token}") as reply:
            assert json.load(reply)["content"]["cells"]

    path = tmp_path / "course" / "04_bag_of_words.ipynb"
    lesson = nbformat.read(path, as_version=4)
    where = f"import textnb\nassert textnb.__file__.startswith({str(installed)!r})"
    lesson.cells.append(nbformat.v4.new_code_cell(where))
    nbformat.write(lesson, path)
    python("-m", "nbconvert", "--execute", "--inplace", path)

    readme = (repository / "README.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.+?)```", readme, re.DOTALL)
    tickets = """
reviews.head(500).to_csv("tickets.csv", index=False)
reviews.tail(9)["text"].to_csv("new.csv", index=False)"""
    python("-c", f"{where}\n{example}{tickets}")
    shutil.rmtree(tmp_path / "model")
    shell = "".join(re.findall(r"```sh\n(.+?)```", readme, re.DOTALL))
    for command in re.findall(r"^textnb (.+)", shell, re.MULTILINE):
        python(installed / "bin" / "textnb", *shlex.split(command, comments=True))
    labelled = pd.read_csv(tmp_path / "sorted.csv")
    assert len(labelled) == 9 and set(labelled["label"]) <= {"neg", "pos"}
