"""The package as a user gets it: built into a wheel and installed outside the checkout."""

import os
import shutil
import subprocess
import sys

from tools.notebooks import ROOT, lessons


def test_an_installed_wheel_copies_the_course_and_runs_a_lesson(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "_docs", "_proc", "build"))
    environment = os.environ | {"PYTHONPATH": str(installed)}

    def python(*arguments):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    python("-m", "pip", "install", "--no-deps", "--target", installed, source)
    where = python("-c", "import textnb.course; print(textnb.course.__file__)")
    assert where.startswith(str(installed))
    assert (installed / "textnb" / "py.typed").exists()

    python("-c", "from textnb.cli import main; main(['copy', 'course'])")
    assert all((tmp_path / "course" / path.name).exists() for path in lessons())
    python("-m", "nbconvert", "--execute", "--to", "notebook", "course/04_bag_of_words.ipynb")
