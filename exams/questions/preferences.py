import math

import numpy as np
import torch
from scipy.special import expit

from exams.working import (
    Draw,
    added,
    agreed,
    listed,
    num,
    tensor,
)
from textnb.lessons.preferences import exercises


def a_reward_model(draw: Draw) -> str:
    chosen, rejected = draw.steps(2, -1, 3, 0.5)
    p = expit(chosen - rejected)
    loss = agreed(exercises.ranking_loss.reference(tensor([chosen, rejected])), -math.log(p))
    return f"""A reward model gives a chosen answer {num(chosen)}, and the rejected one
        {num(rejected)}.
    Find: What chance does it give the chosen answer of winning?
    Key: σ({num(chosen - rejected)}) = {num(p)}.
    Find: What is its loss?
    Key: −log {num(p)} = {num(loss)}.
    Why: What does a reward of 5, by itself, tell you about an answer?
    Key: Nothing. The loss depends only on differences, so any constant could be added to every
        reward."""


def best_of_n(draw: Draw) -> str:
    p, draws = draw.probabilities(3), draw.step(2, 4)
    below = np.cumsum(p)
    chances = agreed(
        exercises.best_of_n_probs.reference(tensor(p), tensor([0, 1, 2]), draws),
        np.diff([0, *below**draws]),
    )
    return f"""A model writes a poor, a fair or a good answer, with the probabilities {listed(p)}. A
        judge who ranks them rightly keeps the best of {draws} draws.
    Find: What is the chance that the kept answer is good?
    Key: 1 − {num(below[1])}<sup>{draws}</sup> = {num(chances[2])}.
    Find: What is the chance that it is fair?
    Key: None is good, and not all are poor: {num(below[1])}<sup>{draws}</sup> −
        {num(p[0])}<sup>{draws}</sup> = {num(chances[1])}.
    Why: With a learned judge, why may the best of a million be worse than the best of ten?
    Key: Its highest scores go more and more to answers on which it is mistaken. The search finds
        where it differs from what we want."""


def reward_against_drift(draw: Draw) -> str:
    start, gain, beta = draw.step(0.2, 0.5, 0.1), draw.step(1, 2, 0.5), draw.one(0.5, 1, 2)
    reference, tilt = np.array([start, 1 - start]), math.exp(gain / beta)
    best = np.array([start * tilt, 1 - start]) / (start * tilt + 1 - start)
    terms = best * np.log(best / reference)
    scores = (tensor([[p.tolist()]]).log() for p in (best, reference))
    drift = agreed(exercises.summed_kl.reference(*scores, torch.ones(1, 1)).sum(), terms.sum())
    return f"""A reference model gives two answers the probabilities {listed(reference)}. Their
        rewards are {num(gain)} and 0. The best policy is the reference times exp(r / β), scaled to
        sum to 1. Take β = {num(beta)}.
    Find: What is the best policy?
    Key: {num(start)} × {num(tilt)} = {num(start * tilt)}, beside {num(1 - start)}. Scaled:
        {num(best)}.
    Find: What is its KL divergence from the reference?
    Key: The sum of π log(π / π₀): {added(terms)} = {num(drift)}.
    Why: What happens as β nears 0, and why is that a danger?
    Key: All the probability goes to the highest reward. The policy forgets what the reference knew,
        and exploits any fault of the judge."""


def a_dpo_loss(draw: Draw) -> str:
    before, moved, beta = (
        draw.steps(2, -14, -8),
        [draw.step(-2, -1), draw.step(-7, -3)],
        draw.one(0.1, 0.2, 0.5),
    )
    after, rewards = np.add(before, moved), beta * np.array(moved)
    margin = rewards[0] - rewards[1]
    loss = agreed(
        exercises.ranking_loss.reference(tensor(rewards.tolist())), -math.log(expit(margin))
    )
    return f"""The reference model gives a chosen and a rejected answer the log-probabilities
        {listed(before)}. After some DPO with β = {num(beta)}, the policy gives them
        {listed(after)}.
    Find: What reward does the policy imply for each, up to a constant?
    Key: β times the change: {listed(rewards)}.
    Find: What is the loss now, and what was it at the start?
    Key: −log σ({num(margin)}) = {num(loss)}. At the start, −log σ(0) = {num(math.log(2))}.
    Why: The chosen answer has become less likely, and yet the loss fell. How, and where did the
        probability go?
    Key: The loss sees only the gap, and the rejected answer fell further. The probability went to
        other answers, which nobody has judged."""
