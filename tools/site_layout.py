"""The nbdev hooks that lay a notebook out as a page: boxes, folds and downloads."""

import ast
import re
from pathlib import Path
from typing import Any

from fastcore.nbio import mk_cell
from nbdev.process import Processor

import textnb.display
from tools.decks import FOLDER as DECKS
from tools.notebooks import NBS, lessons
from tools.site_downloads import FOLDER, wheel_name

_KINDS = {"Claim": "claim", "Exercise": "exercise", "Pencil and paper": "pencil"}
# A box runs from its opening words to the next box, the next heading or the cell's end.
_OPENING = rf"^\*\*({'|'.join(_KINDS)})[ :]"
_BOX = re.compile(rf"{_OPENING}.*?(?=^##+ |{_OPENING}|\Z)", re.MULTILINE | re.DOTALL)
_CLOSE = "\n\n:::::\n\n"
_IMPORTS = "Imports"
_RESHAPING = {"dict", "list", "zip", "enumerate", "range"}


def _boxed(found: re.Match[str]) -> str:
    return f"::::: {{.textnb-box .textnb-box-{_KINDS[found[1]]}}}\n\n{found[0].strip()}{_CLOSE}"


def _draws(call: ast.expr) -> bool:
    name = ast.unparse(call.func) if isinstance(call, ast.Call) else ""
    return name in textnb.display.__all__ or bool(re.fullmatch(r"lesson\.\w+|\w+\.plot", name))


def fold_label(source: str) -> str | None:
    """What to call a cell that only imports or only draws. Any other cell stays open."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # IPython's own syntax
        return None
    work = [node for node in tree.body if not isinstance(node, ast.Import | ast.ImportFrom)]
    if not work:
        return _IMPORTS if tree.body else None
    *before, last = work
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    only_draws = (
        isinstance(last, ast.Expr)
        and _draws(last.value)
        and all(isinstance(getattr(node, "value", None), ast.Constant) for node in before)
        and all(_draws(call) or ast.unparse(call.func) in _RESHAPING for call in calls)
        and not any(isinstance(node, ast.BinOp | ast.comprehension) for node in ast.walk(tree))
    )
    return "The call that draws this" if only_draws else None


def _downloads(path: Path) -> str:
    is_lesson = path in lessons()
    root = "" if is_lesson else "../"
    links = [
        f'<a download href="{FOLDER}/{path.name}">This notebook</a>' * is_lesson,
        f'<a download href="{root}{FOLDER}/{wheel_name()}">The whole course (wheel)</a>',
        f'<a href="{DECKS}/{path.stem}.html">Slides</a>' * is_lesson,
        '<a href="guide/install.html">Run it on your computer or on Colab</a>' * is_lesson,
    ]
    return f'```{{=html}}\n<div class="textnb-downloads">{"".join(links)}</div>\n```'


class Layout(Processor):
    """Boxes a lesson's claims and questions, folds its plumbing, and offers its downloads."""

    def begin(self) -> None:
        path = Path(self.nb.path_).resolve()
        if path in lessons():
            _fold(self.nb.cells)
            _box(self.nb.cells)
        if path in [*lessons(), NBS / "guide" / "install.ipynb"]:
            self.nb.cells.insert(1, mk_cell(_downloads(path), "markdown"))


def _fold(cells: list[Any]) -> None:
    previous = None
    for cell in list(cells):
        label = fold_label(cell.source) if cell.cell_type == "code" else None
        if label == _IMPORTS and previous:
            previous.source += f"\n{cell.source}"
            cells.remove(cell)
        elif label:
            cell.source = f'#| code-fold: true\n#| code-summary: "{label}"\n{cell.source}'
        previous = (previous or cell) if label == _IMPORTS else None


def _box(cells: list[Any]) -> None:
    for cell, following in zip(list(cells), [*cells[1:], None]):
        if cell.cell_type == "markdown":
            cell.source = _BOX.sub(_boxed, cell.source)
            is_check = following and following.cell_type == "code" and ".check(" in following.source
            if is_check and cell.source.endswith(_CLOSE):  # the box takes in the answer's cell
                cell.source = cell.source.removesuffix(_CLOSE)
                cells.insert(cells.index(following) + 1, mk_cell(_CLOSE, "markdown"))
