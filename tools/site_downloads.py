"""Put the students' notebooks and the wheel in the rendered site: python -m tools.site_downloads"""

import json
import shutil
import subprocess
import sys
from configparser import ConfigParser
from tempfile import TemporaryDirectory

from tools.notebooks import NBS, ROOT, lessons

FOLDER = "downloads"


def wheel_name() -> str:
    settings = ConfigParser(interpolation=None)
    settings.read(ROOT / "settings.ini", encoding="utf-8")
    return f"textnb-{settings['DEFAULT']['version']}-py3-none-any.whl"


if __name__ == "__main__":
    from textnb.teaching.student import lone_handouts, student_notebook

    folder = ROOT / "_docs" / FOLDER
    folder.mkdir(exist_ok=True)
    for lesson in lessons():
        notebook = json.dumps(student_notebook(lesson), indent=1)
        (folder / lesson.name).write_text(notebook, encoding="utf-8")
    for name, handout in lone_handouts(NBS).items():  # where the copy has them, for the same links
        (path := folder.parent / name).parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(handout, indent=1), encoding="utf-8")
    with TemporaryDirectory() as built:
        # By way of a source archive, so that nothing stale in build/ gets into the wheel.
        subprocess.run([sys.executable, "-m", "build", "--outdir", built, ROOT], check=True)
        shutil.copy(f"{built}/{wheel_name()}", folder)
