"""The neural classifiers on the official IMDb test half, with their default settings.

    python -m benchmarks.neural [--valid]

With --valid they are fitted on `train` and scored on `valid`, for tuning, and nothing is stored.
"""

import argparse
from typing import Any, NamedTuple

import textnb
from benchmarks.harness import report, row, timed
from benchmarks.texts import imdb_test

METHOD = (
    "Default settings, fitted on the 25,000 IMDb training reviews and scored on the official test "
    "half. The time is that of `fit` on raw texts, with word2vec and with imports. No text is cut "
    "and no outside vectors are used. An accuracy within 0.3 points of its target counts as met."
)


class Target(NamedTuple):
    model: str
    accuracy: float
    seconds: int


TARGETS = [Target("cnn", 0.905, 120), Target("rnn", 0.885, 120), Target("lstm", 0.905, 120)]


def measure(target: Target, train: Any, test: Any) -> dict[str, Any]:
    classifier = textnb.TextClassifier(target.model)
    _, seconds = timed(lambda: classifier.fit(train["text"], train["label"]))
    accuracy = classifier.score(test["text"], test["label"])
    print(f"{target.model}: {accuracy:.2%}, fitted in {seconds:.0f} s", flush=True)
    return row(
        f'classify IMDb reviews: TextClassifier("{target.model}")',
        f"{accuracy:.1%}, fitted in {seconds:.0f} s",
        "",
        f"{target.accuracy:.1%} in {target.seconds} s",
        accuracy >= target.accuracy - 0.003 and seconds <= target.seconds,
    )


def main(name: str, targets: list[Target]) -> None:
    """Measure each target, and store the rows under `name`."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--valid", action="store_true", help="score on valid, and store nothing")
    if parser.parse_args().valid:
        train, valid = (textnb.load_corpus("imdb", split) for split in ("train", "valid"))
        for target in targets:
            measure(target, train, valid)
        return
    train, test = textnb.load_corpus("imdb"), imdb_test()
    report(name, METHOD, [measure(target, train, test) for target in targets], ["torch", "numba"])


if __name__ == "__main__":
    main("neural", TARGETS)
