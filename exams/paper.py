"""Choose a paper's questions, and draw their numbers."""

import inspect
import random
import re
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from itertools import chain, zip_longest
from typing import NamedTuple

from exams.working import Draw, Unsuitable
from tools.contents import Lesson, number, parts

# A template returns a question's text. Its parts start with "Find:" or "Why:", and their answers
# with "Key:".
Template = Callable[[Draw], str]
MARKS, MINUTES = 2, 3  # for a part


class Part(NamedTuple):
    is_reasoning: bool
    ask: str
    key: str


class Question(NamedTuple):
    lesson: Lesson
    name: str
    stem: str
    parts: list[Part]


def all_lessons() -> list[Lesson]:
    return list(chain(*parts().values()))


def chosen_lessons(names: list[str]) -> list[Lesson]:
    """The lessons that words such as "1-7", "7b" and "9,10" stand for."""
    lessons, places = all_lessons(), set()
    numbers = [number(lesson.name) for lesson in lessons]
    for name in " ".join(names).replace(",", " ").lower().split():
        ends = [end.lstrip("0") for end in re.split("[-–]", name)]
        if len(ends) > 2 or not set(ends) <= set(numbers):
            raise ValueError(f"there is no lesson {name}. The lessons are {', '.join(numbers)}.")
        first, last = sorted(map(numbers.index, (ends[0], ends[-1])))
        places.update(range(first, last + 1))
    return [lessons[place] for place in sorted(places)]


def templates(lesson: Lesson) -> list[Template]:
    module = import_module(f"exams.questions.{lesson.name.partition('_')[2]}")
    functions = filter(inspect.isfunction, vars(module).values())
    return [f for f in functions if f.__module__ == module.__name__ and f.__name__[0] != "_"]


def drawn(lesson: Lesson, template: Template, seed: int) -> Question:
    """Its numbers depend on the seed alone, whatever else is on the paper."""
    draw = Draw(f"{template.__name__} {seed}")
    while True:
        with suppress(Unsuitable):
            stem, *rest = re.split(r" (Find|Why|Key): ", " ".join(template(draw).split()))
            asked = zip(rest[::4], rest[1::4], rest[3::4], strict=True)
            found = [Part(kind == "Why", ask, key) for kind, ask, key in asked]
            return Question(lesson, template.__name__, stem, found)


def paper(lessons: list[Lesson], count: int, seed: int, selection: int = 0) -> list[Question]:
    """`count` questions, spread evenly. `selection` picks them, and `seed` sets their numbers."""
    rng = random.Random(selection)
    piles = [[(lesson, template) for template in templates(lesson)] for lesson in lessons]
    everything = list(chain(*piles))
    if not 0 < count <= len(everything):
        raise ValueError(f"these lessons have {len(everything)} questions, so not {count}.")
    for pile in [*piles, piles]:
        rng.shuffle(pile)
    picked = list(filter(None, chain(*zip_longest(*piles))))[:count]
    return [drawn(*pair, seed) for pair in everything if pair in picked]
