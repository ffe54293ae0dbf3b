"""A tiny classifier of each kind, pickled with its results: python -m tools.pickled_samples FOLDER

tests/pickled/ holds what this wrote under a release. Add to it, and never rewrite it.
"""

import sys
from pathlib import Path

import joblib

import textnb
from textnb.classify.network import NetworkClassifier
from textnb.models.convnet import ConvNet
from tools.samples import LABELS, LONG_PROBES, PROBES, TEXTS


def pickle_samples(folder: Path) -> None:
    models = {name: textnb.TextClassifier(name) for name in ("bow", "ngram")}
    for name in ("cnn", "rnn", "lstm", "transformer"):
        models[name] = textnb.TextClassifier(name, dim=4, epochs=2)
    models["own-network"] = NetworkClassifier(ConvNet, dim=4)
    folder.mkdir(parents=True)
    for name, model in models.items():
        probabilities = model.fit(TEXTS, LABELS).predict_proba(PROBES + LONG_PROBES)
        joblib.dump((model, probabilities.tolist()), folder / f"{name}.joblib")


if __name__ == "__main__":
    pickle_samples(Path(sys.argv[1]))
