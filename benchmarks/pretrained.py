"""Pretrained encoders on one-sentence reviews, beside the default classifier.

    python -m benchmarks.pretrained [--valid] [--fine-tune] [MODEL ...]

With any of these options they are scored on `valid` alone, for tuning, and nothing is stored.
"""

import argparse
from typing import Any, NamedTuple

import textnb
from benchmarks.figures import figure, shown
from benchmarks.harness import beside, report, row, timed
from textnb.classify.calibration import calibration_error
from textnb.hub.files import model_folder

MODELS = ["intfloat/e5-small-v2", "distilbert/distilroberta-base"]
ACCURACY, SECONDS = 0.83, 300
METHOD = (
    "Default settings (a head on frozen features), fitted on the `train` split of "
    "`rotten_tomatoes` and scored on its `test` split, which is small enough to leave an accuracy "
    "uncertain by about 2.5 points either way. Neither encoder was trained on sentiment labels. "
    "The target applies to the one that does better on `valid`. The time is that of `fit` on raw "
    "texts, with loading but without the download."
)


class Result(NamedTuple):
    accuracy: dict[str, float]  # by split
    calibration: float  # the error on the first split
    seconds: float

    def figure(self) -> dict[str, Any]:
        scores = ", ".join(f"{{{split}:.1%}} on {split}" for split in self.accuracy)
        wording = scores + ", calibration error {error:.3f}, fitted in {seconds:.0f} s"
        return figure(wording, **self.accuracy, error=self.calibration, seconds=self.seconds)


def measure(classifier: textnb.TextClassifier, splits: list[str]) -> Result:
    train = textnb.load_corpus("rotten_tomatoes", "train")
    _, seconds = timed(lambda: classifier.fit(train["text"], train["label"]))
    scores, errors = {}, []
    for split in splits:
        rows = textnb.load_corpus("rotten_tomatoes", split)
        y = classifier.classes_.searchsorted(rows["label"])
        probabilities = classifier.predict_proba(rows["text"])
        scores[split] = float((probabilities.argmax(axis=1) == y).mean())
        errors.append(calibration_error(probabilities, y))
    return Result(scores, errors[0], seconds)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("models", nargs="*", help="encoders' names or folders")
    parser.add_argument("--valid", action="store_true", help="score on valid, and store nothing")
    parser.add_argument("--fine-tune", action="store_true", help="train the encoder too")
    options = parser.parse_args()
    tuning = options.valid or options.fine_tune or options.models
    results = {}
    for model in options.models or MODELS:
        model_folder(model)
        classifier = textnb.TextClassifier(model, fine_tune=options.fine_tune)
        results[model] = measure(classifier, ["valid"] if tuning else ["test", "valid"])
        print(f"{model}: {shown(results[model].figure())}", flush=True)
    if tuning:
        return
    peer = beside('TextClassifier("ngram")', measure(textnb.TextClassifier(), ["test"]).figure())
    chosen, rows = max(results, key=lambda model: results[model].accuracy["valid"]), []
    for model, result in results.items():
        job = f'classify one-sentence reviews: TextClassifier("{model}")'
        met = result.accuracy["test"] >= ACCURACY and result.seconds <= SECONDS
        target = (f"{ACCURACY:.0%} in {SECONDS} s", met) if model == chosen else ("", None)
        rows.append(row(job, result.figure(), peer, *target))
    report("pretrained", METHOD, rows, ["torch", "transformers"])


if __name__ == "__main__":
    main()
