import json
import re
import shlex
import subprocess
import sys
from importlib.metadata import version

import nbformat
import pytest

import textnb
import textnb.teaching.fetch
from textnb.cli import main
from textnb.corpora.downloads import DownloadError
from textnb.teaching import student
from tools.notebooks import NBS, lessons, masters


@pytest.fixture(scope="module")
def copy():
    return student.student_copy(NBS)


def sources(notebook, kind):
    return [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == kind]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_copy_has_the_lessons_and_guides_and_nothing_for_authors(copy):
    outside_the_guides = {name for name in copy if not name.startswith("guide/")}
    assignments = {f"assignments/{path.name}" for path in masters()}
    assert outside_the_guides == {"index.ipynb", *(path.name for path in lessons()), *assignments}
    for name, notebook in copy.items():
        nbformat.validate(notebook)
        assert not re.search(r"(?m)^#\||%pip", "\n".join(sources(notebook, "code"))), name
        assert 'application/vnd.textnb.frames+json":' not in json.dumps(notebook)


def test_no_cell_of_a_copy_needs_one_that_was_left_out(copy, tmp_path):
    for name, notebook in copy.items():
        if name.startswith("assignments/"):  # their given cells use what the student will write
            continue
        (tmp_path / name.replace("/", "_")).write_text(json.dumps(notebook))
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_every_link_in_a_copy_leads_to_its_page_and_section(copy, tmp_path):
    prose = {
        tmp_path / name: re.sub(r"(?s)```.+?```+", "", "\n".join(sources(notebook, "markdown")))
        for name, notebook in copy.items()
    }
    links = [
        ((path.parent / page).resolve() if page else path, section)
        for path, text in prose.items()
        for page, section in re.findall(r"\]\(([^():#]*)#?([^():]*)\)", text)
    ]
    assert (tmp_path / "guide/source.ipynb", "corpora.catalogue") in links
    assert [page for page, _ in links if page not in prose] == []
    for page, section in links:
        headings = re.findall(r"(?m)^#+ (.+)", prose[page].replace("`", ""))
        assert section in ["", *(heading.replace(" ", "-") for heading in headings)], page.name


def test_a_lone_lesson_is_the_copys_with_a_folded_install_cell(copy):
    lone = student.student_notebook(lessons()[0])
    nbformat.validate(lone)
    install = lone["cells"].pop(1)
    assert "%pip install" in install["source"] and "#|" not in install["source"]
    assert install["metadata"]["jupyter"]["source_hidden"]
    assert lone == copy[lessons()[0].name]


def test_copy_replaces_nothing_and_brings_back_what_is_missing(tmp_path):
    mine = tmp_path / "01_tasks.ipynb"
    mine.write_bytes(b"my work")
    main(["copy", str(tmp_path)])
    whole = contents(tmp_path)
    (tmp_path / "02_tokens.ipynb").unlink()
    main(["copy", str(tmp_path)])
    assert contents(tmp_path) == whole and mine.read_bytes() == b"my work"


@pytest.mark.parametrize("command", ["copy", "lab"])
@pytest.mark.parametrize(
    ("metadata", "named"), [({}, "0.2.0 or earlier"), ({"textnb": {"version": "9.1"}}, "9.1")]
)
def test_another_versions_copy_is_left_alone(tmp_path, command, metadata, named):
    (old := tmp_path / "my course").mkdir()
    nbformat.write(nbformat.v4.new_notebook(metadata=metadata), old / "01_tasks.ipynb")
    before = contents(tmp_path)
    with pytest.raises(SystemExit, match=f"holds the course of textnb {named}") as refusal:
        main([command, str(old)])
    assert contents(tmp_path) == before

    program, *advice = shlex.split(re.findall(r"(?m)^    (.+)", refusal.value.code)[0])
    assert program.endswith("textnb") and advice == [command, f"{old}-{version('textnb')}"]
    main(["copy", advice[1]])
    assert contents(old) == before and len(contents(tmp_path)) > len(lessons())


def test_copy_onto_a_file_says_so(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(SystemExit, match="Name another folder"):
        main(["copy", str(tmp_path / "notes")])


def test_fetch_goes_on_after_a_failure_and_names_it(monkeypatch, capsys):
    class Unreachable:
        def fetch(self):
            raise DownloadError("no network")

    monkeypatch.setattr(textnb.teaching.fetch, "DOWNLOADS", {"plays": [Unreachable()], "posts": []})
    monkeypatch.setattr(textnb.teaching.fetch, "MODELS", {})
    with pytest.raises(SystemExit, match="Not downloaded: plays"):
        main(["fetch"])
    assert "posts: ready" in capsys.readouterr().out


def loaded_by(program):
    command = [sys.executable, "-c", f"import sys, textnb; {program}; print(*sys.modules)"]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_importing_loads_nothing_heavy():
    assert not loaded_by("import textnb.cli") & {"torch", "numba", "numpy", "pandas"}


def test_every_public_name_is_documented():
    assert all(getattr(textnb, name).__doc__ for name in textnb.__all__)
