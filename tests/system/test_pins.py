"""constraints.txt installs with no compiler, on every Python and system that the README names."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from configparser import ConfigParser

import pytest
from packaging.utils import canonicalize_name

from tools.notebooks import ROOT

PARSER = ConfigParser()
PARSER.read(ROOT / "settings.ini", encoding="utf-8")
SETTINGS = PARSER["DEFAULT"]
OLDEST, NEWEST = (int(SETTINGS[key].split(".")[1]) for key in ("min_python", "max_python"))
SYSTEMS = ["x86_64-manylinux_2_28", "x86_64-pc-windows-msvc", "aarch64-apple-darwin"]
TARGETS = [(minor, system) for minor in range(OLDEST, NEWEST + 1) for system in SYSTEMS]
SOURCE_ONLY = ["docopt", "rouge-score"]  # published without a wheel
# torch's own requirements on Linux, which it keeps in step with its build.
CUDA = ("cuda-", "nvidia-", "triton")


def names(pins):
    return {canonicalize_name(line.split("==")[0]) for line in pins.splitlines() if "==" in line}


def resolve(minor, system):
    wanted = SETTINGS["requirements"] + SETTINGS["lab_requirements"]
    wanted += SETTINGS["grading_requirements"]
    if minor < 14:  # gensim, an oracle of the tests, has no later wheel
        wanted += SETTINGS["dev_requirements"]
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--constraint=constraints.txt"]
    command += ["--system-certs", "--no-header", "--no-annotate", "--only-binary=:all:"]
    command += [f"--python-version=3.{minor}.0", f"--python-platform={system}"]
    command += [f"--no-binary={name}" for name in SOURCE_ONLY]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    return subprocess.run(
        command, input=wanted, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8"
    )


@pytest.fixture(scope="module")
def resolutions():
    """All at once, since each spends most of its time waiting for the index."""
    with ThreadPoolExecutor(6) as pool:
        return {target: pool.submit(resolve, *target) for target in TARGETS}


@pytest.mark.parametrize(("minor", "system"), TARGETS)
def test_the_pins_resolve_to_wheels_and_leave_nothing_unpinned(resolutions, minor, system):
    result = resolutions[minor, system].result()
    assert result.returncode == 0, result.stderr
    chosen = {name for name in names(result.stdout) if not name.startswith(CUDA)}
    pinned = names((ROOT / "constraints.txt").read_text(encoding="utf-8"))
    assert "torch" in chosen and not chosen - pinned


def test_the_packages_without_a_wheel_are_pure_python(tmp_path):
    command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--use-pep517"]
    command += ["--constraint", "constraints.txt", "--wheel-dir", tmp_path, *SOURCE_ONLY]
    subprocess.run(command, cwd=ROOT, check=True)
    assert len(list(tmp_path.glob("*-none-any.whl"))) == len(SOURCE_ONLY)
