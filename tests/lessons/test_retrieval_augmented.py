"""Lesson 22's scores are right, and its checks name what is wrong with the usual mistakes."""

import re

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

import textnb
from textnb.lessons.retrieval_augmented import exercises
from textnb.text.answers import answer_f1, exact_match, holds
from tools.mutants import edited, survivors


def test_on_plain_words_answer_f1_is_rouge_1():
    rng, scorer = np.random.default_rng(0), RougeScorer(["rouge1"])
    for sizes in rng.integers(1, 7, (100, 2)):
        answer, truth = (" ".join(rng.choice(["red", "sea", "ten", "x"], n)) for n in sizes)
        assert answer_f1(answer, truth) == pytest.approx(
            scorer.score(truth, answer)["rouge1"].fmeasure
        )


@pytest.mark.parametrize(
    ("answer", "truth", "matches", "f1"),
    [
        ("The  Red Sea.", "red sea", True, 1),
        ("1,000", "1000", True, 1),
        ("sea, red", "red sea", False, 1),
        ("theatre", "atre", False, 0),
        ("", "red", False, 0),
        ("", "", True, 1),
    ],
)
def test_case_punctuation_and_articles_do_not_count(answer, truth, matches, f1):
    assert (exact_match(answer, truth), answer_f1(answer, truth)) == (matches, f1)


def test_a_text_holds_only_whole_words_in_order():
    text = "It often sails the Red Sea."
    assert holds(text, "red sea") and holds(text, "It")
    assert not any(holds(text, answer) for answer in ("ten", "sea red", "", "the"))


def answerer_by_pattern(passages, read, least):
    """Cuts with one regular expression, and reads the chunks one at a time."""
    chunks = [
        (row, found.start(), found[1])
        for row, passage in enumerate(passages)
        for found in re.finditer(r"(?=((?:\S+\s*){1,60}))(?:\S+\s*){1,48}", passage)
    ]
    index = textnb.TextIndex("bm25").fit([text for _, _, text in chunks])

    def ask(question):
        best, place = -1, None
        for i in index.search(question, n=3)["row"]:
            row, start, text = chunks[i]
            [(answer, p)] = read([question], [text])
            if (at := text.rfind(answer)) >= 0 and p >= least and p > best:
                best, place = p, [row, start + at, start + at + len(answer)]
        return place

    return ask


@pytest.mark.needs("xquad")
@pytest.mark.parametrize("answer", [edited(exercises.build_answerer), answerer_by_pattern])
def test_the_build_it_accepts_two_designs(answer):
    verdict = exercises.build_answerer.check(answer)
    assert verdict.status == "right", verdict
    assert "words read" in verdict._repr_html_()


@pytest.mark.parametrize(
    ("old", "new", "failed"),
    [
        ("start + len(answer)", "start + len(answer) - 1", "returns (row, start, end)"),
        ("size: int = 50", "size: int = 80", "at most 60 words"),
        ("n=3", "n=5", "at most 3 contexts"),
        ("start += texts[i].find", "start = passages[row].find", "the place that the model read"),
        ("step: int = 25", "step: int = 50", "edge of a chunk"),
        ("max(candidates, key=lambda candidate: candidate[0])", "candidates[0]", "likeliest"),
        ("answer in texts[i] and", "", "invented"),
        (" and probability >= least", "", "abstains"),
        (">= least", "> least", "answers at"),
    ],
)
def test_the_build_it_names_each_mistake(old, new, failed):
    task = exercises.build_answerer
    assert failed in task.check(edited(task, old, new)).message


def test_the_bug_is_mended_only_by_keeping_the_lists_in_step():
    task = exercises.cut_up
    assert task.check(edited(task)).status == "right"
    slid = edited(task, "    sources.append(row)", "sources.append(row)")
    assert "cited from a passage" in task.check(slid).message
    assert "left out" in task.check(edited(task, " and sentence not in seen", "")).message


def test_no_mutant_of_a_short_solution_passes():
    assert survivors(exercises) == set()
