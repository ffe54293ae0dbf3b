"""Lesson 25's checks accept sound answers, and name what is wrong with the usual mistakes."""

import numpy as np
import pytest
import torch

from textnb import CharTokenizer
from textnb.lessons.fast_inference import draft_explorer, exercises
from textnb.models.gpt import KeyValueCache
from tools.mutants import edited, survivors


def with_a_pass_for_the_prompt(target, drafter, prompt, steps, k):
    """NumPy's draws, all the guesses judged at once, and caches that trail the text by a token."""
    rng = np.random.default_rng(int(torch.randint(2**31, ())))
    caches = {net: net.body.new_cache() for net in (target, drafter)}

    def read(network, ids):
        return network(torch.tensor([ids]), caches[network])[0].double().softmax(-1).numpy()

    for network in caches if prompt[:-1] else ():
        read(network, prompt[:-1])
    end, start = len(prompt) + steps, len(prompt)
    while len(prompt) < end:
        block, q = prompt[-1:], []
        for _ in range(min(k, end - len(prompt) - 1) + 1):
            q.append(read(drafter, block[-1:])[0])
            block.append(int(rng.choice(len(q[0]), p=q[-1])))
        p, guesses = read(target, block[:-1]), block[1:-1]
        n = [*(rng.random() * q[i][x] < p[i][x] for i, x in enumerate(guesses)), False].index(False)
        rest = p[n] if n == len(guesses) else np.maximum(p[n] - q[n], 0)
        prompt += [*guesses[:n], int(rng.choice(len(rest), p=rest / rest.sum()))]
        kept = slice(len(prompt) - 1)
        for cache in caches.values():
            cache[:] = [KeyValueCache(c.keys[:, :, kept], c.values[:, :, kept]) for c in cache]
    return prompt[start:]


@pytest.mark.parametrize(
    "answer", [edited(exercises.speculative_sample), with_a_pass_for_the_prompt]
)
def test_the_build_it_accepts_two_designs(answer):
    verdict = exercises.speculative_sample.check(answer)
    assert verdict.status == "right", verdict
    assert "the target alone" in verdict._repr_html_()


REJECTED, REST = "torch.rand(()) >= p[i, x] / q[i][x]", "(p[i] - q[i]).clamp(min=0)"
MISTAKES = {
    "too many tokens": (["[:steps]", ""], "exactly `steps`"),
    "every guess kept": ([REJECTED, "False"], "greedy text"),
    "no stop at a rejection": (["break", "continue"], "greedy text"),
    "the extra token from the wrong row": (["last = p[k]", "last = p[k - 1]"], "greedy text"),
    "no extra token": (
        [
            "last = p[k]",
            "last = None",
            "ids.append(int(torch.multinomial(last, 1)))",
            "ids += [] if last is None else [int(torch.multinomial(last, 1))]",
        ],
        "is wasted",
    ),
    "no cache": (["(target, target_cache,", "(target, target.body.new_cache(),"], "text again"),
    "a seed inside": (["    while len", "    torch.manual_seed(1)\n    while len"], "a new text"),
    "replaced from p": ([REST, "p[i]"], "distribution"),
    "greedy guesses": (["torch.multinomial(q[i], 1)", "q[i].argmax()"], "distribution"),
    "a greedy last token": (["torch.multinomial(last, 1)", "last.argmax()"], "distribution"),
    "draw and compare": (
        [REJECTED, "(own := int(torch.multinomial(p[i], 1))) != x", REST, "torch.eye(8)[own]"],
        "as many guesses",
    ),
}


@pytest.mark.parametrize(("changes", "failed"), MISTAKES.values(), ids=MISTAKES)
def test_the_build_it_names_each_mistake(changes, failed):
    task = exercises.speculative_sample
    assert failed in task.check(edited(task, *changes)).message


@pytest.mark.parametrize(("stale", "failed"), [("target", "greedy text"), ("drafter", "is wasted")])
def test_the_build_it_notices_rejected_guesses_left_in_a_cache(stale, failed):
    task = exercises.speculative_sample
    answer = edited(
        task,
        "    for layer in cache:",
        "    if cache[0].length > start and hasattr(network, 'stale'):\n"
        "        return network(torch.tensor([ids[start:]]), cache)[0].softmax(dim=-1)\n"
        "    for layer in cache:",
        "    while len(ids)",
        f"    {stale}.stale = True\n    while len(ids)",
    )
    assert failed in task.check(answer).message


def test_the_bug_is_mended_only_within_half_the_bytes():
    task = exercises.there_and_back
    assert task.check(edited(task)).status == "right"
    assert "came back changed" in task.check(edited(task, "(second & 15)", "second")).message
    assert "one byte" in task.check(lambda codes: (codes, codes)).message


def test_the_explorer_counts_a_pass_for_each_token_that_was_not_guessed():
    letters = CharTokenizer.train(["ab"])
    prompts, replies = {"": letters.encode("a")}, {"": letters.encode("aaaabb")}
    explorer = draft_explorer(prompts, replies, lambda ids, k: ids[-1:] * k, letters)
    assert "6 tokens in 6 passes. Guesses thrown away: 0" in explorer(k=0).html
    assert "6 tokens in 3 passes. Guesses thrown away: 1" in explorer(k=3).html


def test_no_mutant_of_a_short_solution_passes():
    assert survivors(exercises) == set()
