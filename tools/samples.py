"""A tiny model of each kind, and its results: python -m tools.samples FOLDER

tests/saved/ holds what this wrote for each version of the format. Add to it, and never rewrite it.
"""

import json
import sys
import warnings
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import textnb

TEXTS = ["A good film. I liked it.", "A bad film. I left.", "Très good! Go.", "Bad, bad. 糟糕."] * 3
LABELS = ["pos", "neg"] * 6
SUMMARIES = [text.split(".")[0] for text in TEXTS]
PROBES = ["A good plot. It is a bad film.", "good"]


def bert_tokenizer(tokens: list[str]) -> Any:
    """A tokenizer of these tokens, made in a way that transformers 4 and 5 share."""
    import transformers

    with TemporaryDirectory() as folder:
        Path(folder, "vocab.txt").write_text("\n".join(tokens), encoding="utf-8")
        return transformers.BertTokenizerFast.from_pretrained(folder)


def pretrained_folder(design: str) -> str:
    """A new folder, here, with a Hugging Face model of random weights."""
    import transformers

    tokens = ["[PAD]", "[SEP]", "[UNK]", "[CLS]", "[MASK]", *sorted(set(textnb.words(PROBES[0])))]
    bert_tokenizer(tokens).save_pretrained(design)
    sizes = {"vocab_size": len(tokens), "hidden_size": 8, "num_attention_heads": 2}
    if design == "bert":
        more = {"num_hidden_layers": 1, "intermediate_size": 8, "max_position_embeddings": 32}
        network = transformers.BertModel(transformers.BertConfig(**sizes, **more))
    else:
        more = {"num_layers": 1, "d_ff": 8, "d_kv": 4, "decoder_start_token_id": 0}
        network = transformers.T5ForConditionalGeneration(transformers.T5Config(**sizes, **more))
    network.save_pretrained(design)
    return design


def samples() -> Iterator[tuple[str, Any]]:
    yield "characters", textnb.CharTokenizer.train(TEXTS)
    yield "words", textnb.WordTokenizer.train(TEXTS)
    yield "bpe", textnb.BPETokenizer.train(TEXTS, vocab_size=270)
    yield "vectorizer", textnb.NgramVectorizer((1, 3), min_df=2).fit(TEXTS)
    yield "word2vec", (word2vec := textnb.Word2Vec(dim=4, min_count=1).fit(TEXTS))
    yield "vectors", word2vec.vectors_
    yield "picker", textnb.SentencePicker().fit(TEXTS, SUMMARIES)
    for name in ("bow", "ngram"):
        yield f"classifier-{name}", textnb.TextClassifier(name).fit(TEXTS, LABELS)
    for name in ("cnn", "rnn", "lstm", "transformer"):
        yield f"classifier-{name}", textnb.TextClassifier(name, dim=4, epochs=2).fit(TEXTS, LABELS)
    yield "language-ngram", textnb.LanguageModel("ngram").fit(TEXTS)
    for name in ("lstm", "transformer"):
        tiny = {"tokenizer": "char", "dim": 4, "layers": 1, "steps": 3}
        yield f"language-{name}", textnb.LanguageModel(name, **tiny).fit(TEXTS)
        yield f"translator-{name}", textnb.Translator(name, dim=8, epochs=2).fit(TEXTS, SUMMARIES)
    # The folders are gone by the time these are loaded, and their names are relative.
    # Windows cannot delete weights that are still mapped into memory.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        encoder = textnb.TextClassifier(pretrained_folder("bert"), epochs=1)
        encoder.fit(TEXTS, LABELS)
        translator = textnb.Translator.from_pretrained(pretrained_folder("t5"))
    yield "classifier-pretrained", encoder
    yield "translator-pretrained", translator


def results(model: Any) -> dict[str, Any]:
    """What the model says about the probes. `numbers` may differ in their last digits elsewhere."""
    numbers, exact = [], []
    with warnings.catch_warnings(action="ignore"):  # these models are too small to be any good
        if isinstance(model, textnb.TextClassifier):
            numbers = [*model.predict_proba(PROBES).flat, *model.explain(PROBES[0], "pos").weights]
            exact = model.classes_.tolist()
        elif isinstance(model, textnb.LanguageModel):
            numbers, exact = model.log_probs(PROBES), [model.generate("A", 5, temperature=0)]
        elif isinstance(model, textnb.Translator):
            numbers = model.alignment(*PROBES).to_numpy()
            exact = [text[:3] for text in model.translate(PROBES, beams=1)]
        elif isinstance(model, textnb.NgramVectorizer):
            numbers, exact = model.transform(PROBES).toarray(), list(model.get_feature_names_out())
        elif isinstance(model, textnb.SentencePicker):
            numbers, exact = model.sentence_scores(PROBES), model.predict(PROBES)
        elif isinstance(model, textnb.Word2Vec | textnb.WordVectors):
            vectors = getattr(model, "vectors_", model)
            numbers, exact = vectors["good"], vectors.words
        else:
            exact = [model.encode_batch(PROBES), model.decode(model.encode(PROBES[0]))]
    return {"numbers": np.ravel(numbers).tolist(), "exact": exact}


def save_samples(folder: Path) -> None:
    """Save each sample that `folder` lacks, with its results."""
    for name, model in samples():
        if not (folder / name).exists():
            model.save(folder / name)
            text = json.dumps(results(model)) + "\n"
            (folder / name / "results.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    save_samples(Path(sys.argv[1]).resolve())
