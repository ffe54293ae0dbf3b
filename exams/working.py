"""Draw a question's numbers, check its working, and write them as on paper."""

import random
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

Item = TypeVar("Item")


class Unsuitable(Exception):
    """These numbers make a tie, or an easier question than others would. Draw again."""


def require(condition: Any) -> None:
    if not condition:
        raise Unsuitable


class Draw(random.Random):
    """Numbers that are easy to work with by hand."""

    def one(self, *options: Item) -> Item:
        return self.choice(options)

    def step(self, least: float, most: float, step: float = 1) -> Any:
        """One of least, least + step, ..., most."""
        return round(least + step * self.randint(0, round((most - least) / step)), 6)

    def steps(self, count: int, least: float, most: float, step: float = 1) -> list[Any]:
        """`count` different such numbers."""
        places = self.sample(range(round((most - least) / step) + 1), count)
        return [round(least + step * place, 6) for place in places]

    def probabilities(self, count: int) -> list[float]:
        """Different multiples of 0.05 that sum to 1."""
        parts = np.diff([0, *sorted(self.steps(count - 1, 1, 19)), 20]).tolist()
        require(len(set(parts)) == count)
        return [part / 20 for part in parts]


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def agreed(by_code: Any, by_hand: Any) -> Any:
    """The course's answer, once the working that the key shows has been seen to reach it."""
    np.testing.assert_allclose(_plain(by_code), _plain(by_hand), rtol=1e-3, atol=1e-4)
    return _plain(by_code)


def num(value: Any) -> str:
    """A number to three figures or as a whole number, or a vector in brackets."""
    value = _plain(value)
    if isinstance(value, Sequence):
        return f"({', '.join(map(num, value))})"
    if abs(value) >= 100 or abs(value - round(value)) < 1e-7 * abs(value) or abs(value) < 1e-12:
        return f"{round(value):,}".replace("-", "−")
    return np.format_float_positional(value, 3, fractional=False, trim="-").replace("-", "−")


def bracketed(value: Any) -> str:
    """A number after an operator: in brackets if it is negative."""
    return f"({num(value)})" if value < 0 else num(value)


def added(values: Any) -> str:
    return " + ".join(map(num, _plain(values))).replace("+ −", "− ")


def multiplied(values: Any) -> str:
    return " × ".join(map(bracketed, _plain(values)))


def listed(values: Any) -> str:
    *others, last = map(num, _plain(values))
    return f"{', '.join(others)} and {last}"


def tensor(values: Any) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)


def parameters(build: Callable[[], nn.Module], matrices_only: bool = False) -> int:
    """How many numbers the network learns. No memory is spent on them."""
    with torch.device("meta"):
        return sum(w.numel() for w in build().parameters() if w.ndim > 1 or not matrices_only)
