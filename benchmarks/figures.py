"""Measurements as the results file keeps them, and as a reader sees them."""

from string import Formatter
from typing import Any

import numpy as np

# What a table's cell holds: plain words, a figure, or a list of these.
Cell = str | dict[str, Any] | list[Any]


def figure(wording: str, **values: Any) -> dict[str, Any]:
    """Named numbers, and a format string to show them by. It may use :duration and :ratio."""
    return {"wording": wording} | {name: np.asarray(v).tolist() for name, v in values.items()}


def accuracy(share: float) -> dict[str, Any]:
    return figure("{accuracy:.1%}", accuracy=share)


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 0.1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    value = seconds / size
    return f"{value:,.{0 if value >= 10 else 1 if value >= 1 else 2}f} {unit}"


def ratio(times: float) -> str:
    return f"{times:,.{0 if times >= 20 else 1 if times >= 2.5 else 2}f}×"


class _Formatter(Formatter):
    def format_field(self, value: Any, spec: str) -> str:
        if isinstance(value, list):
            return ", ".join(self.format_field(each, spec) for each in value)
        ours = {"duration": duration, "ratio": ratio}
        return ours[spec](value) if spec in ours else format(value, spec)


def shown(cell: Cell) -> str:
    if isinstance(cell, list):
        return "; ".join(map(shown, cell))
    return cell if isinstance(cell, str) else _Formatter().format(cell["wording"], **cell)
