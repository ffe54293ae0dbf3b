"""The neural classifiers on the official IMDb test half, with their default settings.

    python -m benchmarks.neural [--valid]

With --valid they are fitted on `train` and scored on `valid`, for tuning, and nothing is stored.
"""

import argparse
from functools import partial
from statistics import mean
from typing import Any, NamedTuple

import textnb
from benchmarks.figures import figure
from benchmarks.harness import report, row, timed
from benchmarks.texts import imdb_test

METHOD = (
    "Default settings, fitted on the 25,000 IMDb training reviews and scored on the official test "
    "half. The time is that of `fit` on raw texts, with word2vec. No text is cut "
    "and no outside vectors are used. The accuracy is the mean of three seeds, "
    "which follow it, and the time is the longest of the three."
)


class Target(NamedTuple):
    model: str
    accuracy: float
    seconds: int


TARGETS = [
    Target("cnn", 0.905, 120),
    Target("rnn", 0.885, 120),
    Target("lstm", 0.905, 120),
    Target("transformer", 0.89, 180),
]
SEEDS = [0, 1, 2]


def measure(target: Target, train: Any, test: Any) -> dict[str, Any]:
    accuracies, times = [], []
    for seed in SEEDS:
        classifier = textnb.TextClassifier(target.model, random_state=seed)
        times.append(timed(partial(classifier.fit, train["text"], train["label"]))[1])
        accuracies.append(classifier.score(test["text"], test["label"]))
        print(f"{target.model}: {accuracies[-1]:.2%}, fitted in {times[-1]:.0f} s", flush=True)
    accuracy, seconds = mean(accuracies), max(times)
    wording = "{accuracy:.2%} ({seeds:.1%}), fitted in {seconds:.0f} s"
    return row(
        f'classify IMDb reviews: TextClassifier("{target.model}")',
        figure(wording, accuracy=accuracy, seeds=accuracies, seconds=seconds),
        "",
        f"{target.accuracy:.1%} in {target.seconds} s",
        accuracy >= target.accuracy and seconds <= target.seconds,
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--valid", action="store_true", help="score on valid, and store nothing")
    if parser.parse_args().valid:
        train, valid = (textnb.load_corpus("imdb", split) for split in ("train", "valid"))
        for target in TARGETS:
            measure(target, train, valid)
        return
    train, test = textnb.load_corpus("imdb"), imdb_test()
    rows = [measure(target, train, test) for target in TARGETS]
    report("neural", METHOD, rows, ["torch", "numba"])


if __name__ == "__main__":
    main()
