"""Write nbs/contents.toml wherever the lessons are listed: python -m tools.contents"""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import nbformat

from tools.notebooks import NBS, ROOT


def number(name: str) -> str:
    """A lesson's number as it is written: "7b" for "07b_pytorch"."""
    return name.partition("_")[0].lstrip("0")


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    builds: str
    finds: str
    outcome: str
    hours: float

    @property
    def heading(self) -> str:
        return f"{number(self.name)}. {self.title}"

    def link(self, folder: str) -> str:
        return f"[{self.heading}]({folder}{self.name}.ipynb)"


def parts() -> dict[str, list[Lesson]]:
    """The lessons, in order, under the names of the course's parts."""
    table = tomllib.loads((NBS / "contents.toml").read_text(encoding="utf-8"))
    return {part: [Lesson(**row) for row in rows] for part, rows in table.items()}


def _row(cells: Iterable[object]) -> str:
    return "|" + "|".join(f" {cell} " if cell else " " for cell in cells) + "|"


def _readme() -> Iterator[str]:
    yield _row(part.lower() for part in parts())
    yield "|---" * len(parts()) + "|"
    for lessons in zip_longest(*parts().values()):
        yield _row(lesson and lesson.link("nbs/") for lesson in lessons)


def _front_page() -> Iterator[str]:
    yield from ["| lesson | you build | and find |", "|---|----|----|"]
    for part, lessons in parts().items():
        yield _row([f"**{part}**", "", ""])
        yield from (_row([lesson.link(""), lesson.builds, lesson.finds]) for lesson in lessons)


def _syllabus() -> Iterator[str]:
    yield from ["| lesson | afterwards a student can | hours |", "|------|----------|--:|"]
    for part, lessons in parts().items():
        yield _row([f"**{part}**", "", f"**{sum(lesson.hours for lesson in lessons):g}**"])
        for lesson in lessons:
            yield _row([lesson.link("../"), lesson.outcome, lesson.hours])


def _sidebar() -> Iterator[str]:
    for part, lessons in parts().items():
        pages = ", ".join(f"{lesson.name}.ipynb" for lesson in lessons)
        yield f"        - {{section: {part}, contents: [{pages}]}}"


# For each file: what comes just before its list, what the list's lines start with, and the list.
LISTS = {
    ROOT / "README.md": ("## Lessons\n", "|", _readme),
    ROOT / "_quarto.yml": ("{text: The course", "        - {section", _sidebar),
    NBS / "index.ipynb": ("## The lessons\n", "|", _front_page),
    NBS / "guide/teaching.ipynb": ("## Syllabus\n", "|", _syllabus),
}


def _with_list(text: str, path: Path) -> str:
    anchor, start, lines = LISTS[path]
    head, _, rest = text.partition(anchor)
    old = re.search(rf"(\n{re.escape(start)}.*)+", rest)
    if old is None:
        raise ValueError(f"{path.name} has no list of lessons after {anchor!r}.")
    return head + anchor + "\n".join([rest[: old.start()], *lines()]) + rest[old.end() :]


def in_step(path: Path) -> str:
    """The file's text, with its list of lessons as the table has it."""
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".ipynb":
        return _with_list(text, path)
    notebook = nbformat.reads(text, as_version=4)
    (cell,) = [cell for cell in notebook.cells if LISTS[path][0] in cell.source]
    before, cell.source = cell.source, _with_list(cell.source, path)
    return text if cell.source == before else nbformat.writes(notebook) + "\n"


if __name__ == "__main__":
    for path in LISTS:
        path.write_text(in_step(path), encoding="utf-8")
