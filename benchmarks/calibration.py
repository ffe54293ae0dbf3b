"""Whether each classifier's probabilities come true: with all labels, with few, and with repeats.

    python -m benchmarks.calibration [--valid] [MODEL ...]

With --valid they are scored on validation texts, for tuning. Only a whole run on the test texts
is stored.
"""

import argparse
from collections.abc import Iterator

import pandas as pd

import textnb
from benchmarks.figures import figure, shown
from benchmarks.harness import Row, report, row
from textnb.classify.calibration import calibration_error
from textnb.classify.classifier import BACKENDS

TARGET = 0.07
FEW = {"rotten_tomatoes": [50, 100], "banking77": [8]}  # labels a class
METHOD = (
    "The calibration error is the gap between confidence and accuracy, averaged over ten equal "
    "bins of confidence. Each model has its default settings, is fitted once for each figure, and "
    "is scored on the official test split; its accuracy is in brackets. Few labels are a random "
    "sample of each class, and 'thrice' repeats every row three times. Chance alone gives a "
    "perfect model about 0.03 on the 1,066 test reviews. Banking77 is by Casanueva et al. (2020)."
)


def training_sets(corpus: str, train: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "all labels", train
    yield "all, thrice", pd.concat([train] * 3)
    for size in FEW[corpus]:
        few = train.sample(frac=1, random_state=0).groupby("label").head(size)
        yield f"{size} a class", few
    yield f"{size} a class, thrice", pd.concat([few] * 3)


def measure(model: str, corpus: str, train: pd.DataFrame, test: pd.DataFrame) -> Row:
    figures, worst = [], 0.0
    for name, rows in training_sets(corpus, train):
        classifier = textnb.TextClassifier(model).fit(rows["text"], rows["label"])
        probabilities = classifier.predict_proba(test["text"])
        y = classifier.classes_.searchsorted(test["label"])
        error = calibration_error(probabilities, y)
        accuracy = (probabilities.argmax(axis=1) == y).mean()
        figures.append(
            figure(name + ": {error:.3f} ({accuracy:.1%})", error=error, accuracy=accuracy)
        )
        worst = max(worst, error)
    print(corpus, model, shown(figures), sep=" | ", flush=True)
    job = f'{corpus}: calibration error of "{model}"'
    return row(job, figures, "", f"{TARGET} at most", worst <= TARGET)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("models", nargs="*", help=f"default: all of {', '.join(BACKENDS)}")
    parser.add_argument("--valid", action="store_true", help="score on valid, and store nothing")
    options = parser.parse_args()
    rows = []
    for corpus in FEW:
        splits = "train", "valid" if options.valid else "test"
        train, test = (textnb.load_corpus(corpus, split) for split in splits)
        rows += [measure(model, corpus, train, test) for model in options.models or BACKENDS]
    if not (options.valid or options.models):
        report("calibration", METHOD, rows, ["torch", "numba", "scipy"])


if __name__ == "__main__":
    main()
