"""Render each lesson's slides into the site: python -m tools.decks [PART OF A NAME]"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.notebooks import NBS, ROOT, lessons
from tools.slides import Slide, parts, slides

FOLDER = "slides"
SITE_FILES = ["slides.yml", "slides.css", "views.css", "slides.js", "explorers.js", "maths.js"]


def _markdown(slide: Slide) -> str:
    body = f"::: textnb-fit\n\n{slide.body}\n\n:::"
    notes = f"::: notes\n\n{slide.notes.strip()}\n\n:::"
    return f"## {slide.title} {{.{slide.kind}-slide}}\n\n{body}\n\n{notes}"


def deck(lesson: Path) -> str:
    """The lesson's slides as Quarto reads them."""
    title, _, question = next(parts(lesson)).text.removeprefix("# ").partition("\n> ")
    head = json.dumps({"title": title.replace(".", "\\.", 1), "subtitle": question})
    return "\n\n".join([f"---\n{head}\n---", *map(_markdown, slides(lesson))])


def render(chosen: list[Path], site: Path) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        for file in SITE_FILES:
            shutil.copy(NBS / "site" / file, folder)
        (folder / "slides.yml").rename(folder / "_quarto.yml")
        for lesson in chosen:
            (folder / f"{lesson.stem}.qmd").write_text(deck(lesson), encoding="utf-8")
        subprocess.run(["quarto", "render", folder], check=True)
        shutil.copytree(folder / "_site", site / FOLDER, dirs_exist_ok=True)


if __name__ == "__main__":
    pattern = "".join(sys.argv[1:])
    if chosen := [path for path in lessons() if re.search(pattern, path.name)]:
        render(chosen, ROOT / "_docs")
