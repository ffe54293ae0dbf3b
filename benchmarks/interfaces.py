"""Every public function, on few texts and many, short and long, English and not."""

from contextlib import redirect_stdout
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.pipeline import make_pipeline

import textnb
from benchmarks.figures import figure
from benchmarks.harness import report, seconds_each, timed
from benchmarks.texts import captions, imdb_test, in_han, lists, rotated
from textnb.cli import main as command

PATIENCE = 3  # seconds
METHOD = (
    "Times with default settings, once the kernels are loaded. Short texts are Multi30k's captions "
    "and long ones IMDb's test half; a long German text is 20 captions; 'Han' is the long English "
    "texts respelled in Chinese characters, without spaces; 250,000 texts are ten copies of the "
    "short ones, with their letters rotated. Models that are not being fitted were fitted on the "
    "first 1,000 texts, the neural ones briefly. A time marked ~ is extrapolated from two parts of "
    f"the texts, where all of them would take over {PATIENCE} s. Neural training and the other "
    "pretrained models have their own tables."
)


class Fitted:
    """Models of one kind of text, each fitted on first use."""

    def __init__(self, texts, labels):
        self.texts, self.labels = texts[:1000], labels[:1000]

    @cached_property
    def chars(self):
        return textnb.CharTokenizer.train(self.texts)

    @cached_property
    def words(self):
        return textnb.WordTokenizer.train(self.texts)

    @cached_property
    def bpe(self):
        return textnb.BPETokenizer.train(self.texts, 2000)

    @cached_property
    def vectorizer(self):
        return textnb.NgramVectorizer((1, 2)).fit(self.texts)

    @cached_property
    def classifier(self):
        return textnb.TextClassifier().fit(self.texts, self.labels)

    @cached_property
    def cnn(self):
        cnn = textnb.TextClassifier("cnn", epochs=1, embeddings="random", progress=False)
        return cnn.fit(self.texts, self.labels)

    @cached_property
    def language(self):
        return textnb.LanguageModel().fit(self.texts)

    @cached_property
    def lstm(self):
        return textnb.LanguageModel("lstm", steps=20, progress=False).fit(self.texts)

    @cached_property
    def gpt(self):
        return textnb.LanguageModel("transformer", steps=20, progress=False).fit(self.texts)

    @cached_property
    def translator(self):
        openings = [text[:60] for text in self.texts]
        return textnb.Translator("transformer", epochs=3, progress=False).fit(openings, openings)

    @cached_property
    def embedder(self):
        return textnb.TextEmbedder("sentence-transformers/all-MiniLM-L6-v2").fit()

    @cached_property
    def index(self):
        return textnb.TextIndex("bm25").fit(self.texts)

    @cached_property
    def picker(self):
        texts = [" ".join(self.texts[n : n + 3]) for n in range(100)]
        return textnb.SentencePicker().fit(texts, self.texts[:100])


def each(function, texts):
    return [function(text) for text in texts]


def through_a_file(texts, labels):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "texts.csv"
        pd.DataFrame({"text": texts, "label": labels}).to_csv(path, index=False)
        return textnb.read_texts(path)


def saved_and_loaded(model):
    with TemporaryDirectory() as folder:
        model.save(folder)
        return textnb.load(folder)


def by_command(model, texts):
    with TemporaryDirectory() as name:
        saved, given, written = (Path(name, file) for file in ("model", "in.csv", "out.csv"))
        model.save(saved)
        pd.DataFrame({"text": texts}).to_csv(given, index=False)
        command(["predict", str(saved), str(given), "--out", str(written)])


def train_by_command(texts, labels):
    with TemporaryDirectory() as name, redirect_stdout(None):
        pd.DataFrame({"text": texts, "label": labels}).to_csv(given := Path(name, "in.csv"))
        command(["train", str(given), str(Path(name, "model"))])


def several(labels):
    return [[label, "every third"] if n % 3 == 0 else [label] for n, label in enumerate(labels)]


def shifted(texts):
    return texts[1:] + texts[:1]


# Each job takes the fitted models, the texts and their labels.
BATCH_JOBS = {
    "WordTokenizer.train": lambda m, t, y: textnb.WordTokenizer.train(t),
    "WordTokenizer.encode_batch": lambda m, t, y: m.words.encode_batch(t),
    "CharTokenizer.train": lambda m, t, y: textnb.CharTokenizer.train(t),
    "CharTokenizer.encode_batch": lambda m, t, y: m.chars.encode_batch(t),
    "BPETokenizer.train, 1,000 tokens": lambda m, t, y: textnb.BPETokenizer.train(t, 1000),
    "BPETokenizer.encode_batch": lambda m, t, y: m.bpe.encode_batch(t),
    "BPETokenizer.encode_flat": lambda m, t, y: m.bpe.encode_flat(t),
    "NgramVectorizer.fit_transform": lambda m, t, y: textnb.NgramVectorizer().fit_transform(t),
    "NgramVectorizer.transform, bigrams": lambda m, t, y: m.vectorizer.transform(t),
    "TextClassifier.fit": lambda m, t, y: textnb.TextClassifier().fit(t, y),
    "TextClassifier.predict": lambda m, t, y: m.classifier.predict(t),
    "the same, on a Series": lambda m, t, y: m.classifier.predict(pd.Series(t)),
    "the same, on a generator": lambda m, t, y: m.classifier.predict(text for text in t),
    "the same, in a Pipeline": lambda m, t, y: make_pipeline(m.classifier).predict(t),
    "TextIndex.fit": lambda m, t, y: textnb.TextIndex("bm25").fit(t),
    "TextIndex.search_all": lambda m, t, y: m.index.search_all(t),
    "LanguageModel.fit": lambda m, t, y: textnb.LanguageModel().fit(t),
    "LanguageModel.perplexity": lambda m, t, y: m.language.perplexity(t),
    "write a CSV, and read_texts": lambda m, t, y: through_a_file(t, y),
}
SLOWER_JOBS = {
    "one at a time: words": lambda m, t, y: each(textnb.words, t),
    "one at a time: split_sentences": lambda m, t, y: each(textnb.split_sentences, t),
    "one at a time: WordTokenizer.encode": lambda m, t, y: each(m.words.encode, t),
    "one at a time: BPETokenizer.encode": lambda m, t, y: each(m.bpe.encode, t),
    "encode_batch, then decode each": lambda m, t, y: each(m.bpe.decode, m.bpe.encode_batch(t)),
    "one at a time: predict": lambda m, t, y: [m.classifier.predict([text]) for text in t],
    "one at a time: explain": lambda m, t, y: each(m.classifier.explain, t),
    "one at a time: next_token_probs": lambda m, t, y: each(m.language.next_token_probs, t),
    "one at a time: generate": lambda m, t, y: [m.language.generate(text[:9], 10) for text in t],
    "one at a time: search": lambda m, t, y: each(m.index.search, t),
    "TextIndex.fit, then duplicates": lambda m, t, y: textnb.TextIndex("bm25").fit(t).duplicates(),
    "fit with several labels": lambda m, t, y: textnb.TextClassifier().fit(t, several(y)),
    "textnb train": lambda m, t, y: train_by_command(t, y),
    "textnb predict": lambda m, t, y: by_command(m.classifier, t),
    "fit, save and load": lambda m, t, y: saved_and_loaded(textnb.TextClassifier().fit(t, y)),
    "compare, bow and ngram": lambda m, t, y: textnb.compare(t, y, models=["bow", "ngram"]),
    "TextClassifier('cnn').predict": lambda m, t, y: m.cnn.predict(t),
    "TextEmbedder.transform, MiniLM": lambda m, t, y: m.embedder.transform(t),
    "LanguageModel('lstm').perplexity": lambda m, t, y: m.lstm.perplexity(t),
    "LanguageModel('transformer').perplexity": lambda m, t, y: m.gpt.perplexity(t),
    "its generate, in one call": lambda m, t, y: m.gpt.generate([text[:9] for text in t], 10),
    "Translator.translate, 60 characters of each": lambda m, t, y: m.translator.translate(
        [text[:60] for text in t]
    ),
    "Word2Vec.fit, one epoch": lambda m, t, y: textnb.Word2Vec(epochs=1, progress=False).fit(t),
    "summarize_all, TextRank": lambda m, t, y: textnb.summarize_all(t),
    "summarize_all, SentencePicker": lambda m, t, y: textnb.summarize_all(t, m.picker),
    "rouge": lambda m, t, y: textnb.rouge(t, shifted(t), tokenize="words"),
    "bleu": lambda m, t, y: textnb.bleu(t, shifted(t)),
    "chrf": lambda m, t, y: textnb.chrf(t, shifted(t)),
}


def time_of(job, models, texts, labels, patience=None):
    """The time for all the texts or, if that would outlast `patience`, an estimate of it."""
    job(models, texts[:40], labels[:40])
    if len(texts) <= 100:
        return figure(
            "{seconds:duration}", seconds=seconds_each(lambda: job(models, texts, labels), 0.05)
        )
    part, seconds = 0, 0.0
    for larger in (25, 100, 400, 1600, 6400) if patience else ():
        more = timed(lambda n=larger: job(models, texts[:n], labels[:n]))[1]
        # By the slope, or a call's fixed cost would be counted again for every part.
        estimate = more + (more - seconds) * (len(texts) - larger) / (larger - part)
        if part and estimate > patience and more > patience / 8:
            return figure("~{seconds:duration}", seconds=estimate)
        part, seconds = larger, more
    return figure("{seconds:duration}", seconds=timed(lambda: job(models, texts, labels))[1])


def main():
    short, long = captions("target"), imdb_test().sample(frac=1, random_state=0)
    inputs = {
        "100 short": short.head(100),
        "100 long": long.head(100),
        "25,000 short": short,
        "25,000 long": long,
        "25,000 short, German": captions("source"),
        "25,000 long, German": captions("source", 20),
        "25,000 long, Han": in_han(long),
        "250,000 short": rotated(short, 10),
    }
    rows = {name: {"job": name} for name in BATCH_JOBS | SLOWER_JOBS}
    for size, table in inputs.items():
        texts, labels = lists(table)
        models = Fitted(texts, labels)
        for name, job in BATCH_JOBS.items():
            rows[name][size] = time_of(job, models, texts, labels)
        for name, job in SLOWER_JOBS.items():
            too_many = len(texts) > 25_000
            rows[name][size] = "" if too_many else time_of(job, models, texts, labels, PATIENCE)
    report("interfaces", METHOD, list(rows.values()), ["numba", "numpy", "torch"])


if __name__ == "__main__":
    main()
