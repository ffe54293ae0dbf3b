"""Where the notebooks are, and the conventions that the tools and tests share."""

from pathlib import Path
from typing import Any

from nbclient import NotebookClient
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parent.parent
NBS = ROOT / "nbs"
NEEDS = "needs-"  # a cell tagged needs-NAME reads the download called NAME


def lessons() -> list[Path]:
    """The lessons, in order."""
    return sorted(NBS.glob("[0-9][0-9]*_*.ipynb"))


def masters() -> list[Path]:
    """The assignments' masters, in order."""
    return sorted((ROOT / "assignments").glob("[0-9]*.ipynb"))


def notebooks() -> list[Path]:
    """Every notebook, lessons first."""
    others = {path for path in NBS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts}
    return lessons() + sorted(others - set(lessons()))


def needs(cell: NotebookNode) -> list[str]:
    """The downloads that a cell reads."""
    tags = cell.metadata.get("tags", [])
    return [tag.removeprefix(NEEDS) for tag in tags if tag.startswith(NEEDS)]


def client(notebook: NotebookNode, folder: Path, **options: Any) -> NotebookClient:
    """What runs the notebook in place, in a new kernel in `folder`. `options` are nbclient's."""
    return NotebookClient(
        notebook,
        resources={"metadata": {"path": folder}},
        extra_arguments=["--log-level=ERROR"],
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        **options,
    )


def execute(notebook: NotebookNode, folder: Path, **options: Any) -> None:
    client(notebook, folder, **options).execute()
