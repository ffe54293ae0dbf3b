"""Export notebooks, run them, and store their outputs: python -m tools.refresh [NOTEBOOK ...]"""

import json
import os
import sys
import time
from pathlib import Path

import nbformat
from nbdev.export import nb_export

from textnb.explore.explorer import FRAMES_SETTING, WIDGET_MIME
from textnb.explore.scoreboard import ROW_MIME, STORED_ROWS
from tools.notebooks import execute, lessons, notebooks

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def without_widgets(outputs: list[nbformat.NotebookNode]) -> list[nbformat.NotebookNode]:
    """A stored widget shows as an error, so keep an explorer's still and drop progress bars."""
    kept = []
    for output in outputs:
        data = output.get("data", {})
        if data.pop(WIDGET_MIME, None) is None or "text/html" in data:
            kept.append(output)
    return kept


def refresh(path: Path) -> None:
    nb_export(path)
    notebook = nbformat.read(path, as_version=4)
    execute(
        notebook, path.parent, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = without_widgets(cell.outputs)
    nbformat.write(notebook, path)


def store_scoreboard() -> None:
    """Gather each lesson's live row, for later lessons to show as stored."""
    rows = [
        output.data[ROW_MIME]
        for lesson in lessons()
        for cell in nbformat.read(lesson, as_version=4).cells
        for output in cell.get("outputs", [])
        if ROW_MIME in output.get("data", {})
    ]
    STORED_ROWS.write_text(json.dumps(rows, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    os.environ[FRAMES_SETTING] = "1"
    for path in [Path(name).resolve() for name in sys.argv[1:]] or notebooks():
        start = time.perf_counter()
        refresh(path)
        if path in lessons():
            store_scoreboard()
        print(f"{path.name}: {time.perf_counter() - start:.0f} s")
