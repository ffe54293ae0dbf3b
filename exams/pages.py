"""A paper and its key as pages to print, which need no network."""

from html import escape

from markdown_it import MarkdownIt

from exams.paper import MARKS, MINUTES, Part, Question

_inline = MarkdownIt().renderInline
_STYLE = """
@page { margin: 18mm }
body { font: 11.5pt/1.45 Georgia, serif; margin: auto; max-width: 180mm; padding: 0 4mm }
h1 { font-size: 18pt } h2 { font-size: 12.5pt; margin: 1.2em 0 .2em }
section { break-inside: avoid } p { margin: .3em 0 } sub, sup { line-height: 0 }
ol { list-style: lower-alpha; margin: .3em 0 } small { font-weight: normal }
.room { height: 22mm } .key { border-left: 2px solid #888; margin: .2em 0 .7em; padding-left: .6em }
"""
_ADVICE = (
    "You may use a calculator. Logarithms are natural unless marked, and σ is the sigmoid. Show "
    "your working, and give three significant figures."
)
_MARKING = (
    "For a calculation, give one mark for the method and one for the result, and follow an earlier "
    "slip through. For reasoning, give one for the conclusion and one for its reason. The working "
    "shows rounded numbers, and the results come from exact ones."
)


def _part(part: Part, with_key: bool) -> str:
    below = f'<p class="key">{_inline(part.key)}</p>' if with_key else '<div class="room"></div>'
    return f"<li><p>{_inline(part.ask)} <small>[{MARKS}]</small></p>{below}</li>"


def _question(number: int, question: Question, with_key: bool) -> str:
    source = f" <small>(lesson {question.lesson.heading}: {question.name})</small>" * with_key
    items = "".join(_part(part, with_key) for part in question.parts)
    stem = f"<p>{_inline(question.stem)}</p>"
    return f"<section><h2>Question {number}{source}</h2>{stem}<ol>{items}</ol></section>"


def _page(title: str, opening: list[str], questions: list[Question], with_key: bool) -> str:
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    body = [f"<h1>{escape(title)}</h1>", *(f"<p>{escape(line)}</p>" for line in opening)]
    body += [_question(*numbered, with_key) for numbered in enumerate(questions, 1)]
    return "\n".join(['<!doctype html><html lang="en-GB">', head, *body, "</html>\n"])


def paper_page(title: str, questions: list[Question]) -> str:
    """It leaves out the seed, with which a student could print the key."""
    parts = sum(len(question.parts) for question in questions)
    size = f"{MARKS * parts} marks, in about {MINUTES * parts} minutes. {_ADVICE}"
    return _page(title, [f"Name: {'_' * 45}", size], questions, with_key=False)


def key_page(title: str, questions: list[Question], command: str) -> str:
    return _page(f"{title}: key", [f"Made by: {command}", _MARKING], questions, with_key=True)
