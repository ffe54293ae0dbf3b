"""Cut a lesson into slides. Every word and picture comes from the lesson or the glossary."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import nbformat
from bs4 import BeautifulSoup

from textnb.teaching.explorer import FRAMES_MIME
from tools.notebooks import NBS
from tools.site import explorer_html, raw_html

MOST_WORDS, SHORTEST_CAPTION, LONGEST_CAPTION = 55, 7, 40
_LED_INTO = ("code", "worked")
_OPENINGS = {
    "#": "heading",
    "$$": "worked",
    "|": "worked",
    "**Claim": "claim",
    "**Pencil": "pencil",
    "**Exercise": "exercise",
}
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!e\.g\.)(?<!al\.)[\"”*)]*\s+(?=[A-Z$`*\"“(\[])")


class Part(NamedTuple):
    kind: str
    text: str


@dataclass
class Slide:
    kind: str
    title: str
    body: str
    notes: str


def sentences(text: str) -> list[str]:
    ends = [found.end() for found in _SENTENCE_END.finditer(text)]
    return [text[start:end].strip() for start, end in zip([0, *ends], [*ends, None])]


def _words(text: str) -> int:
    return len(re.sub(r"\$.*?\$", "x", text).split())


def _kind(text: str) -> str:
    return next((kind for start, kind in _OPENINGS.items() if text.startswith(start)), "prose")


def _written(source: str) -> Iterator[Part]:
    source = re.sub(r"\[([^][]*)\]\([^)]*\)", r"\1", source)  # a slide has no use for a link
    if _kind(source) in ("pencil", "exercise"):
        yield Part(_kind(source), source)
    else:
        together = source.strip().replace("$$\n\n$$", "$$\n$$")  # formulas that share a lead-in
        yield from (Part(_kind(text), text) for text in re.split(r"\n\n+", together))


def _shown(output: nbformat.NotebookNode) -> Iterator[Part]:
    data = output.get("data", {})
    html = data.get("text/html", "")
    if FRAMES_MIME in data:
        yield Part("explorer", explorer_html(data[FRAMES_MIME]))
    elif "textnb-view" in html and "textnb-exercise" not in html:
        yield Part("evidence" if "textnb-claim" in html else "view", html)


def parts(path: Path) -> Iterator[Part]:
    """The lesson's paragraphs and outputs, in order. A code cell shows as a part with no text."""
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "markdown":
            yield from _written(cell.source)
        else:
            yield Part("code", "")
            yield from (part for output in cell.outputs for part in _shown(output))


@cache
def _glossary() -> dict[str, tuple[str, str, str]]:
    """Each term's own spelling, its lesson's file and its definition."""
    text = "\n".join(part.source for part in nbformat.read(NBS / "guide/glossary.ipynb", 4).cells)
    entries = re.findall(r"^\*\*(.+?)\*\* \(\[.*?\]\(\.\./(.+?)\)\)\. (.*)", text, re.MULTILINE)
    return {term.lower(): (term, lesson, meaning) for term, lesson, meaning in entries}


def _definitions(text: str, lesson: str) -> Iterator[str]:
    for bold in dict.fromkeys(re.findall(r"\*\*(.+?)\*\*", text.lower())):
        term, home, meaning = _glossary().get(bold) or _glossary().get(bold[:-1]) or ("", "", "")
        if home == lesson:
            yield f"[{term}]{{.term}} {next(_written(meaning)).text}"


def _screenfuls(paragraphs: list[str]) -> Iterator[str]:
    screen: list[str] = []
    for paragraph in paragraphs:
        if screen and _words(" ".join([*screen, paragraph])) > MOST_WORDS:
            yield "\n\n".join(screen)
            screen = []
        screen.append(paragraph)
    if screen:
        yield "\n\n".join(screen)


def _opening(paragraph: str) -> str:
    return next(_screenfuls(sentences(paragraph))).replace("\n\n", " ")


def _prose(run: list[Part]) -> list[str]:
    """The paragraphs with which `run` opens, past any code."""
    said = takewhile(lambda part: part.kind in ("prose", "code"), run)
    return [part.text for part in said if part.text]


def _nearest(run: list[Part], *kinds: str) -> str:
    """The first part of those kinds in `run`, within the section."""
    section = takewhile(lambda part: part.kind != "heading", run)
    return next((part.text for part in section if part.kind in kinds), "")


def _paragraph(run: list[Part]) -> str:
    return run[0].text if run and run[0].kind == "prose" else ""


def _lead_in(paragraph: str, most: int) -> str:
    """As much of a paragraph's end as leaves room for the formula or table that follows."""
    said = [sentence for sentence in sentences(paragraph) if _is_main(sentence)]
    while _words(" ".join(said)) > most:
        del said[0]
    return " ".join(said)


def _caption(after: list[Part]) -> str:
    """The first sentence after a picture or a formula, unless it only leads on to the next."""
    first, *rest = sentences(_paragraph(after))
    leads_on = not rest and any(part.kind in _LED_INTO for part in after[1:2])
    fits = SHORTEST_CAPTION <= _words(first) <= LONGEST_CAPTION
    return first if fits and _is_main(first) and not leads_on else ""


def _view(html: str, before: list[Part], caption: str) -> str:
    """A picture speaks for itself. A table or a sample needs the sentence that introduced it."""
    said, then = ([part for part in before if part.text] + [Part("", "")])[:2]
    introduces = said.kind == "prose" and then.kind != "worked" and "<img" not in html
    introduction = said.text * introduces
    return f"{_lead_in(introduction, LONGEST_CAPTION * 2 // 3)}\n\n{raw_html(html)}\n{caption}"


def _is_main(sentence: str) -> bool:
    return not sentence.startswith("(") and sentence.count("(") == sentence.count(")")


def _evidence(html: str) -> Iterator[str]:
    """A body for each view of a claim. The verdict goes with the last."""
    *views, verdict = BeautifulSoup(html, "html.parser").div.find_all("div", recursive=False)
    for view in views[:-1]:
        yield raw_html(f'<div class="textnb-view">{view}</div>')
    yield raw_html(f'<div class="textnb-view">{"".join(map(str, views[-1:]))}{verdict}</div>')


def _finding(after: list[Part]) -> str:
    """The verdict that a claim's experiment will give, for the speaker to know ahead."""
    verdict = BeautifulSoup(_nearest(after, "evidence"), "html.parser").find(class_="textnb-claim")
    return raw_html(str(verdict.div)) if verdict else ""


def _claim(text: str) -> tuple[str, str]:
    """A claim's statement, and the description of its experiment."""
    statement, _, method = text.removeprefix("**Claim:").partition("**")
    return statement.strip(), method.strip()


def _pencil(text: str) -> Iterator[Slide]:
    question, _, answer = text.split("**", 2)[2].partition("<details>")
    answer = re.sub(r"<summary>.*?</summary>|</details>", "", answer).strip()
    yield Slide("question", "A question for the room", question.strip(), answer)
    yield Slide("answer", "The answer", answer, question.strip())


def slides(path: Path) -> Iterator[Slide]:
    """The slides that follow the title's, each with the prose around it as the speaker's notes."""
    found = list(parts(path))
    section = question = found[0].text.partition("\n> ")[2]
    statement = ""
    for place, (kind, text) in enumerate(found[1:], 1):
        before, after = found[place - 1 :: -1], found[place + 1 :]
        notes = "\n\n".join([*_prose(before)[:1], *_prose(after)])
        notes = notes or _nearest(before, "prose", "claim")
        caption = _caption(after) if section != question else ""
        if kind == "heading":
            section = text.lstrip("# ")
            if section in ("What you learned", "What still fails"):
                said = "\n".join(_prose(after))
                points = said.split("\n") if said.startswith("- ") else sentences(said)
                yield from (Slide("words", section, body, said) for body in _screenfuls(points))
        elif kind == "prose":
            for body in _screenfuls(list(_definitions(text, path.name))):
                yield Slide("words", section, body, "\n\n".join([text, *_prose(after)]))
        elif kind == "worked":
            body = [
                _lead_in(_paragraph(before), LONGEST_CAPTION),
                text,
                caption * text.startswith("$$"),
            ]
            yield Slide("worked", section, "\n\n".join(body), notes)
        elif kind == "claim":
            statement, method = _claim(text)
            body = f"[Claim: {statement}]{{.claim}}\n\n{_opening(method)}"
            said = "\n\n".join([method, *_prose(after), _finding(after)])
            yield Slide("claim", section, body, said)
        elif kind == "evidence":
            for body in _evidence(text):
                yield Slide("evidence", section, body, f"Claim: {statement}\n\n{notes}")
        elif kind == "view":
            yield Slide("view", section, _view(text, before, caption), notes)
        elif kind == "explorer":
            yield Slide("explorer", section, raw_html(text), notes)
        elif kind == "pencil":
            yield from _pencil(text)
        elif kind == "exercise" and "Build it.**" in text:
            task = text.split("**", 2)[2].strip()
            yield Slide(
                "question", "Build it, in the notebook", _opening(task.partition("\n")[0]), task
            )
