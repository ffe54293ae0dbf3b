"""Write an exam paper and its worked key, as two pages to print."""

import argparse
import secrets
from pathlib import Path

from exams.pages import key_page, paper_page
from exams.paper import chosen_lessons, paper, templates


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m exams", description=__doc__)
    add = parser.add_argument
    add("lessons", nargs="+", help="numbers and ranges, such as: 1-7 9 10")
    add("--questions", type=int, help="how many; by default 10, or all if there are fewer")
    add("--seed", type=int, help="sets the numbers; by default a new one, which the key states")
    add("--selection", type=int, default=0, help="another number picks other questions")
    add("--title", default="Machine learning for text")
    add("--out", type=Path, default=Path("papers"), help="the folder; default: %(default)s")
    return parser


def main(arguments: list[str] | None = None) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    seed = secrets.randbelow(10**9) if options.seed is None else options.seed
    try:
        lessons, count = chosen_lessons(options.lessons), options.questions
        if count is None:
            count = min(10, sum(len(templates(lesson)) for lesson in lessons))
        questions = paper(lessons, count, seed, options.selection)
    except ValueError as error:
        parser.error(str(error))
    settings = f"--questions {count} --seed {seed} --selection {options.selection}"
    command = f"python -m exams {' '.join(options.lessons)} {settings}"
    number = 1
    while any(options.out.glob(f"*-{number}.html")):  # an earlier paper's key may still be needed
        number += 1
    pages = {"paper": paper_page(options.title, questions)}
    pages["key"] = key_page(options.title, questions, command)
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        for kind, page in pages.items():
            (path := options.out / f"{kind}-{number}.html").write_text(page, encoding="utf-8")
            print(path)
    except OSError as error:
        parser.error(f"could not write into {options.out}: {error.strerror}.")


if __name__ == "__main__":
    main()
