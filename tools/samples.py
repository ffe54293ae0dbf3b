"""A tiny model of each kind, and its results: python -m tools.samples FOLDER

tests/saved/ holds what this wrote under each release. Add to it, and never rewrite it.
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
WORDS = sorted(set(textnb.words(" ".join(TEXTS[:2] + PROBES))))
# Past every window: 64 tokens for attention, 256 for an encoder and 4,096 for the other networks.
LONG_PROBES = [" ".join(WORDS[i * i // 7 % len(WORDS)] for i in range(n)) for n in (300, 4_200)]
LONG_RESULTS = "long.json"  # beside the folders, with an entry for each save in them


def bert_tokenizer(tokens: list[str]) -> Any:
    """A tokenizer of these tokens, made in a way that transformers 4 and 5 share."""
    import transformers

    with TemporaryDirectory() as folder:
        Path(folder, "vocab.txt").write_text("\n".join(tokens), encoding="utf-8")
        return transformers.BertTokenizerFast.from_pretrained(folder)


def _gpt2_tokenizer(folder: str) -> int:
    from tokenizers import ByteLevelBPETokenizer

    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(TEXTS, 265, show_progress=False)
    tokenizer.add_special_tokens(["<|endoftext|>"])
    tokenizer.save(f"{folder}/tokenizer.json")
    return tokenizer.get_vocab_size()


def _llama(folder: str) -> None:
    import transformers

    V = _gpt2_tokenizer(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 32}
    heads = {"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 1}
    config = transformers.LlamaConfig(
        vocab_size=V, eos_token_id=V - 1, initializer_range=1.0, **sizes, **heads
    )
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    template = "{% for m in messages %}{{ m.content }}<|endoftext|>{% endfor %}"
    Path(folder, "chat_template.jinja").write_text(template, encoding="utf-8")


def pretrained_folder(design: str) -> str:
    """A new folder, here, with a Hugging Face model of random weights."""
    import transformers

    Path(design).mkdir(exist_ok=True)
    if design == "llama":
        _llama(design)
        return design
    tokens = ["[PAD]", "[SEP]", "[UNK]", "[CLS]", "[MASK]", *sorted(set(textnb.words(PROBES[0])))]
    sizes = {"vocab_size": len(tokens), "hidden_size": 8, "num_attention_heads": 2}
    if design == "gpt2":
        V = _gpt2_tokenizer(design)
        more = {"n_layer": 1, "n_positions": 32, "eos_token_id": V - 1, "bos_token_id": V - 1}
        config = transformers.GPT2Config(**sizes | {"vocab_size": V}, **more, initializer_range=1.0)
        transformers.GPT2LMHeadModel(config).save_pretrained(design)
        return design
    bert_tokenizer(tokens).save_pretrained(design)
    if design == "bert":
        more = {"num_hidden_layers": 1, "intermediate_size": 8, "max_position_embeddings": 32}
        network = transformers.BertModel(transformers.BertConfig(**sizes, **more))
    else:
        more = {"num_layers": 1, "d_ff": 8, "d_kv": 4, "decoder_start_token_id": 0}
        network = transformers.T5ForConditionalGeneration(transformers.T5Config(**sizes, **more))
    network.save_pretrained(design)
    return design


def _pretrained() -> dict[str, Any]:
    bert, t5, gpt2 = map(pretrained_folder, ["bert", "t5", "gpt2"])
    tuned = textnb.Translator.from_pretrained(t5, prefix="a film: ", epochs=2)
    return {
        "classifier-pretrained": textnb.TextClassifier(bert, epochs=1).fit(TEXTS, LABELS),
        "classifier-frozen-t5": textnb.TextClassifier(Path(t5)).fit(TEXTS, LABELS),
        "embedder": textnb.TextEmbedder(bert, prefix="a film ").fit(),
        "index-vectors": textnb.TextIndex(bert).fit([*TEXTS, LONG_PROBES[0]]),
        "index-fused": textnb.TextIndex(["bm25", bert]).fit(TEXTS),
        "translator-pretrained": textnb.Translator.from_pretrained(t5),
        "translator-fine-tuned": tuned.fit(TEXTS[:2], SUMMARIES[:2]),
        "language-gpt2": textnb.LanguageModel.from_pretrained(gpt2),
        "language-llama": textnb.LanguageModel.from_pretrained(pretrained_folder("llama")),
    }


def _variants(vectors: Any) -> Iterator[tuple[str, Any]]:
    """Settings that change what a save holds."""
    from textnb.models.gpt import GPT

    state = np.random.RandomState(0)
    given = textnb.TextClassifier("cnn", embeddings=vectors, epochs=2, random_state=state)
    yield "classifier-given-vectors", given.fit(TEXTS, LABELS)
    odd = textnb.TextClassifier("transformer", dim=5, epochs=9, learning_rate=0.05)
    yield "classifier-learned-positions", odd.fit(TEXTS, [7, -1, 7, 0] * 3)
    respelled = [text.replace("good", "goods").replace("film", "filming") for text in TEXTS]
    weighted = textnb.TextClassifier(class_weight={"neg": 3})  # it has to mend and cut the probes
    yield "classifier-subwords", weighted.fit(respelled, LABELS, range(1, 13))
    tags = [["pos", "film"], ["film"], ["pos"], []] * 3
    yield "classifier-several-labels", textnb.TextClassifier().fit(TEXTS, tags)
    bpe = textnb.BPETokenizer.train(TEXTS, vocab_size=262)
    yield "language-given-tokenizer", textnb.LanguageModel(tokenizer=bpe, order=4).fit(TEXTS)
    deep = textnb.LanguageModel("lstm", tokenizer="word", dim=5, layers=2, window=9, steps=9)
    yield "language-words", deep.fit(TEXTS)
    letters = textnb.CharTokenizer.train(TEXTS)
    own = GPT(letters.vocab_size, 8, 2, 2, 16, positions="sinusoidal", hidden=5)
    yield "language-own-network", textnb.LanguageModel.from_network(own, letters)
    plain = textnb.Translator("lstm", attention=False, dim=8, epochs=2)
    yield "translator-no-attention", plain.fit(TEXTS, SUMMARIES)
    dropped = textnb.Translator(dim=8, layers=1, heads=2, dropout=0.2, epochs=2)
    yield "translator-dropout", dropped.fit(TEXTS, SUMMARIES)


def samples() -> Iterator[tuple[str, Any]]:
    yield "characters", textnb.CharTokenizer.train(TEXTS)
    yield "words", textnb.WordTokenizer.train(TEXTS)
    yield "bpe", textnb.BPETokenizer.train(TEXTS, vocab_size=270)
    yield "vectorizer", textnb.NgramVectorizer((1, 3), min_df=2).fit(TEXTS)
    yield "word2vec", (word2vec := textnb.Word2Vec(dim=4, min_count=1).fit(TEXTS))
    yield "vectors", word2vec.vectors_
    yield "index-bm25", textnb.TextIndex().fit([*TEXTS, "", PROBES[0]])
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
    yield from _variants(word2vec.vectors_)
    # The folders are gone by the time these are loaded, and their names are relative.
    # Windows cannot delete weights that are still mapped into memory.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        pretrained = _pretrained()
    yield from pretrained.items()


def _translator_results(model: Any, probes: list[str]) -> tuple[Any, list[str]]:
    exact = [text[:3] for text in model.translate(PROBES, beams=1)]
    if model.get_params().get("attention") is False:
        return [], exact
    return model.alignment(probes[0][:200], PROBES[1]).to_numpy(), exact


def results(model: Any, probes: list[str] = PROBES) -> dict[str, Any]:
    """What the model says about the probes. `numbers` may differ in their last digits elsewhere."""
    numbers, exact = [], []
    with warnings.catch_warnings(action="ignore"):  # these models are too small to be any good
        if isinstance(model, textnb.TextClassifier):
            exact = model.classes_.tolist()
            weights = model.explain(probes[0], exact[-1]).weights
            numbers = [*model.predict_proba(probes).flat, *weights[:20]]
            if model.thresholds_ is not None:
                exact, numbers = [exact, model.predict(probes)], [*numbers, *model.thresholds_]
        elif isinstance(model, textnb.LanguageModel):
            numbers, exact = model.log_probs(probes), [model.generate("A", 5, temperature=0)]
            if getattr(model.backend_, "template_", None):
                exact.append(model.chat("A", 5, temperature=0))
        elif isinstance(model, textnb.Translator):
            numbers, exact = _translator_results(model, probes)
        elif isinstance(model, textnb.NgramVectorizer):
            numbers, exact = model.transform(probes).toarray(), list(model.get_feature_names_out())
        elif isinstance(model, textnb.TextEmbedder):
            numbers, exact = model.transform(probes), list(model.get_feature_names_out())
        elif isinstance(model, textnb.TextIndex):
            found = model.search_all(probes)
            numbers, exact = found["score"], found["row"].tolist()
        elif isinstance(model, textnb.SentencePicker):
            # How a text is cut into sentences is not the model's, so the sentences are plain.
            texts = probes if probes is PROBES else [" ".join(TEXTS[:2] * 20)]
            numbers, exact = model.sentence_scores(PROBES), model.predict(texts)
        elif isinstance(model, textnb.Word2Vec | textnb.WordVectors):
            vectors = getattr(model, "vectors_", model)
            numbers, exact = vectors["good"], vectors.words
        else:
            ids = [row[-50:] for row in model.encode_batch(probes)]
            exact = [ids, model.decode(model.encode(probes[0]))[-50:]]
    return {"numbers": np.ravel(numbers).tolist(), "exact": exact}


def save_samples(folder: Path) -> None:
    """Save each sample that `folder` lacks, with its results."""
    path = folder.parent / LONG_RESULTS
    long = json.loads(path.read_bytes()) if path.exists() else {}
    for name, model in samples():
        if not (folder / name).exists():
            model.save(folder / name)
            text = json.dumps(results(model)) + "\n"
            (folder / name / "results.json").write_text(text, encoding="utf-8")
            long[f"{folder.name}/{name}"] = results(model, LONG_PROBES)
    rows = [f"{json.dumps(name)}: {json.dumps(found)}" for name, found in long.items()]
    path.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    save_samples(Path(sys.argv[1]).resolve())
