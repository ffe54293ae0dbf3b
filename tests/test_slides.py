"""A deck holds what its lesson shows, an idea to a slide."""

import re
from collections import Counter

import nbformat
import pytest

from tools.decks import deck
from tools.notebooks import lessons
from tools.slides import sentences, slides


def test_sentences_end_at_stops_and_not_inside_numbers_or_citations():
    text = 'It is $0.5$, say Maas et al. (2011). Is it "good?" `bow` says so.'
    assert sentences(text) == [text[:36], 'Is it "good?"', "`bow` says so."]


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_a_deck_has_each_equation_claim_explorer_and_question_of_its_lesson(path):
    cells, found, text = nbformat.read(path, 4).cells, list(slides(path)), deck(path)
    written = [cell.source for cell in cells if cell.cell_type == "markdown"]
    shown = [str(output.get("data")) for cell in cells for output in cell.get("outputs", [])]
    kinds, bodies = Counter(slide.kind for slide in found), "".join(slide.body for slide in found)

    assert "<img" in found[0].body
    assert kinds["claim"] == sum(source.startswith("**Claim") for source in written) > 0
    assert kinds["answer"] == sum(source.startswith("**Pencil") for source in written) > 0
    assert kinds["explorer"] == sum("textnb-still" in output for output in shown) > 0
    assert bodies.count("textnb-claim") == sum("textnb-claim" in output for output in shown)
    taught = "\n".join(source for source in written if not source.startswith("**Exercise"))
    assert [eq for eq in re.findall(r"\$\$.+?\$\$", taught, re.DOTALL) if eq not in bodies] == []
    assert all(slide.body.strip() and slide.notes.strip() for slide in found)
    assert text.count("::: notes") == len(found)
    assert "textnb-exercise" not in text  # which holds the solutions
