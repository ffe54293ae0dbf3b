"""What happens once in a process, when a kernel is first called."""

import os
import subprocess
import sys

from tools.notebooks import ROOT

EXTENSION = "import threading\ndef start(): print(threading.current_thread().name)"
MANY_CHUNKS = "import textnb; textnb.WordTokenizer.train(['a good film ' * 1000] * 1000)"


def test_another_packages_numba_extension_loads_before_our_threads_start(tmp_path):
    (about := tmp_path / "extension-1.dist-info").mkdir()
    (about / "METADATA").write_bytes(b"Name: extension\nVersion: 1\n")
    (about / "entry_points.txt").write_bytes(b"[numba_extensions]\ninit = extension:start\n")
    (tmp_path / "extension.py").write_text(EXTENSION, encoding="utf-8")
    settings = {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)]), "NUMBA_NUM_THREADS": "2"}
    said = subprocess.check_output([sys.executable, "-c", MANY_CHUNKS], env=os.environ | settings)
    assert said.split() == [b"MainThread"]
