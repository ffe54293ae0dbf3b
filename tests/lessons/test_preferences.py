"""Lesson 24's checks accept sound answers, and name what is wrong with the usual mistakes."""

from copy import deepcopy

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from textnb.lessons.preferences import exercises
from tools.mutants import edited, survivors


def with_a_running_baseline(reference, chosen, rejected, V, beta, steps):
    """The reward model reads order, and the baseline is a running mean."""
    T, policy, baseline = chosen.shape[1], deepcopy(reference), 0
    layers = nn.Embedding(V, 8), nn.Flatten(), nn.Linear(8 * T, 1), nn.Flatten(0)
    reward = nn.Sequential(*layers)
    optimizer = torch.optim.Adam(reward.parameters(), lr=0.02)
    for _ in range(steps):
        rows = torch.randperm(len(chosen))[:64]
        F.softplus(reward(rejected[rows]) - reward(chosen[rows])).mean().backward()
        optimizer.step()
        optimizer.zero_grad()
    optimizer = torch.optim.Adam(policy.parameters(), lr=0.003)
    for _ in range(steps):
        ids, log_pi, drift = torch.zeros(64, 1, dtype=torch.long), 0, 0
        for _ in range(T - 1):
            now, before = (
                torch.distributions.Categorical(logits=model(ids)[:, -1])
                for model in (policy, reference)
            )
            token = now.sample()
            log_pi = log_pi + now.log_prob(token)
            drift += (now.log_prob(token) - before.log_prob(token)).detach()
            ids = torch.column_stack([ids, token])
        R = reward(ids).detach() - beta * drift
        (-(R - baseline) * log_pi).mean().backward()
        baseline = 0.5 * baseline + 0.5 * R.mean()
        optimizer.step()
        optimizer.zero_grad()
    return reward, policy


@pytest.mark.parametrize("answer", [edited(exercises.rlhf), with_a_running_baseline])
def test_the_build_it_accepts_two_designs(answer):
    verdict = exercises.rlhf.check(answer)
    assert verdict.status == "right", verdict
    assert "the reference" in verdict._repr_html_()


@pytest.mark.parametrize(
    ("old", "new", "failed"),
    [
        ("optimizer.zero_grad()", "pass", "cleared gradients"),
        ("deepcopy(reference)", "reference", "a new policy"),
        ("return reward, policy", "return policy, reward", "one number a text"),
        (
            "(chosen[rows]) - reward(rejected[rows])",
            "(rejected[rows]) - reward(chosen[rows])",
            "what the judge likes",
        ),
        ("-((R", "((R", "reward rises"),
        ("- beta *", "- 0 *", "the best one"),
        ("- beta *", "- 1 / beta *", "the best one"),
        ("- beta *", "- beta / 2 *", "the best one"),
        ("(log_pi - text_log_probs(reference, ids))", "log_pi", "the best one"),
    ],
)
def test_the_build_it_names_each_mistake(old, new, failed):
    assert failed in exercises.rlhf.check(edited(exercises.rlhf, old, new)).message


def test_the_bug_is_mended_only_by_keeping_each_prompt_with_its_answers():
    task, copies = exercises.best_in_one_batch, "repeat_interleave(n, dim=0)"
    assert task.check(edited(task)).status == "right"
    assert "its own answers" in task.check(edited(task, copies, "repeat(n, 1)")).message
    by_columns = [copies, "repeat(n, 1)", "view(B, n)", "view(n, B).T"]
    assert task.check(edited(task, *by_columns)).status == "wrong"
    both = edited(task, *by_columns, "view(B, n, -1)", "view(n, B, -1).transpose(0, 1)")
    assert task.check(both).status == "right"


def test_no_mutant_of_a_short_solution_passes():
    assert survivors(exercises) == set()
