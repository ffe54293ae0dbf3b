"""The first wait: imports, a first classifier, and compiling the kernels."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from shutil import which
from statistics import median
from tempfile import TemporaryDirectory

import textnb
from benchmarks.figures import figure
from benchmarks.harness import race, report, row, timed
from benchmarks.texts import lists

METHOD = (
    "Whole new processes, from start to exit, taking turns with the peer: the median of five. A "
    "first classifier imports, reads 1,000 texts from a JSON file, fits and predicts one; its peer "
    "is TF-IDF on words and bigrams with LinearSVC. Compiling is the time of a process with an "
    "empty kernel cache, less that of the same process run again. It happens once for each install."
)
READ = "import json, sys; texts, labels = json.load(open(sys.argv[1], encoding='utf-8')); "
CLASSIFY = READ + "import textnb; textnb.TextClassifier().fit(texts, labels).predict(texts[:1]); "
PEER = READ + (
    "from sklearn.feature_extraction.text import TfidfVectorizer; "
    "from sklearn.pipeline import make_pipeline; from sklearn.svm import LinearSVC; "
    "make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LinearSVC(C=0.5))"
    ".fit(texts, labels).predict(texts[:1])"
)
# Lessons that use BPE or word2vec may train the default classifier too, and none uses all three.
COMPILING = {
    "the classifier's": CLASSIFY,
    "those and BPE's": CLASSIFY + "textnb.BPETokenizer.train(texts, 300).encode(texts[0])",
    "those and word2vec's": CLASSIFY + "textnb.Word2Vec(epochs=1).fit(texts)",
}


def seconds(command, **settings):
    run = partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
    return timed(partial(run, env=os.environ | settings))[1]


def medians(*commands):
    rounds = [[seconds(command) for command in commands] for _ in range(6)]
    return [median(times) for times in zip(*rounds[1:])]  # the first round fills the caches


def python(script, *arguments):
    return [sys.executable, "-c", script, *arguments]


def imports():
    command = which("textnb", path=Path(sys.executable).parent)
    ours, usage, theirs = medians(
        python("import textnb"), [command, "--help"], python("import sklearn")
    )
    yield race("import textnb", ours, "import sklearn", theirs, 10)
    yield race("textnb --help", usage, "import sklearn", theirs, 10)


def first_classifier(kind, path):
    ours, theirs = medians(python(CLASSIFY, path), python(PEER, path))
    line = race(f"a first classifier, on 1,000 {kind}", ours, "scikit-learn", theirs)
    return line | {"target": "at most 0.5 s more", "met": ours - theirs <= 0.5}


def compiling(name, script, path):
    with TemporaryDirectory() as cache:
        first, again = (seconds(python(script, path), NUMBA_CACHE_DIR=cache) for _ in range(2))
    added = figure("{seconds:duration}", seconds=first - again)
    return row(f"compile the kernels: {name}", added, "", "under 10 s", first - again < 10)


def main():
    rows = list(imports())
    with TemporaryDirectory() as folder:
        path = Path(folder) / "texts.json"
        for kind, corpus in {"reviews": "imdb", "sentences": "rotten_tomatoes"}.items():
            sample = lists(textnb.load_corpus(corpus).head(1000))
            path.write_text(json.dumps(sample), encoding="utf-8")
            rows.append(first_classifier(kind, path))
        rows += [compiling(name, script, path) for name, script in COMPILING.items()]
    report("startup", METHOD, rows, ["scikit-learn", "numba"])


if __name__ == "__main__":
    main()
