import itertools
import math
import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

import textnb
from textnb import LanguageModel
from textnb.generate import spelling
from textnb.models import ngram_tables


@pytest.fixture(scope="module")
def sentences():
    return textnb.load_corpus("rotten_tomatoes", "train")["text"].head(300).tolist()


def test_the_worked_example():
    model = LanguageModel("ngram", order=2, discount=0.75).fit(["a b", "a c"])
    tokens = ["a", "b", "c", "<end>", "<unk>"]
    after_a, after_unseen = (model.next_token_probs(prompt)[tokens] for prompt in ("a", "zebra"))
    assert after_a.tolist() == pytest.approx([0.1275, 0.2525, 0.2525, 0.2775, 0.09])
    assert after_unseen.tolist() == pytest.approx([0.17, 0.17, 0.17, 0.37, 0.12])


def by_definition(texts, order, discount, V):
    """Kneser-Ney as textbooks state it, on tuples."""

    def ngrams(text):
        padded = "$" * (order - 1) + text + "$"
        return [padded[i : i + order] for i in range(len(text) + 1)]

    counts = {order: Counter(gram for text in texts for gram in ngrams(text))}
    for n in range(order - 1, 0, -1):
        counts[n] = Counter(gram[1:] for gram in counts[n + 1])

    def p(gram):
        if not gram:
            return 1 / V
        after = [count for other, count in counts[len(gram)].items() if other[:-1] == gram[:-1]]
        if not after:
            return p(gram[1:])
        kept = max(counts[len(gram)][gram] - discount, 0)
        return (kept + discount * len(after) * p(gram[1:])) / sum(after)

    return lambda text: sum(math.log(p(gram)) for gram in ngrams(text))


@pytest.mark.parametrize("chunk", [7, 1 << 20])
@pytest.mark.parametrize("order", [1, 2, 3, 5, 12])
def test_the_arrays_follow_the_definition(order, chunk, monkeypatch):
    monkeypatch.setattr(ngram_tables, "_CHUNK", chunk)
    rng = np.random.default_rng(order)
    texts = ["".join(rng.choice(list("aabc"), rng.integers(12))) for _ in range(40)]
    train, new = texts[:25], [*texts[20:], "", "axb"]
    model = LanguageModel(tokenizer="char", order=order, discount=0.6).fit(train)
    expected = by_definition(train, order, 0.6, V=5)
    assert model.log_probs(new[:-1]) == pytest.approx([expected(text) for text in new[:-1]])
    assert model.perplexity(["axb"], spelling=False) == pytest.approx(np.exp(-expected("axb") / 4))


def test_trigrams_agree_with_nltk(sentences):
    from nltk.lm import KneserNeyInterpolated
    from nltk.lm.preprocessing import padded_everygram_pipeline

    peer = KneserNeyInterpolated(3, discount=0.75)
    peer.fit(*padded_everygram_pipeline(3, [textnb.words(text) for text in sentences]))
    ours = LanguageModel(order=3).fit(sentences).next_token_probs("one of")
    # nltk does not smooth its unigrams and counts its padding, which moves the figures a little.
    for word in ours.index[:2]:
        assert ours[word] == pytest.approx(peer.score(word, ["one", "of"]), rel=0.02)


@pytest.mark.parametrize("tokenizer", ["char", "word", "bpe"])
def test_unseen_text_has_a_finite_perplexity_and_sums_to_one(tokenizer, sentences):
    model = LanguageModel(tokenizer=tokenizer, order=4).fit(sentences)
    odd = ["", "zyzzyva qat 🙂", "<end> <unk> <pad> <|endoftext|>", "the " * 5000]
    assert 1 < model.perplexity(odd) < math.inf
    for prompt in odd:
        probs = model.next_token_probs(prompt)
        assert probs.sum() == pytest.approx(1) and probs.min() > 0 and probs.index.is_unique
        assert model.generate(prompt, 5).startswith(prompt)


def test_a_text_is_the_product_of_its_next_tokens(sentences):
    model, text = LanguageModel(tokenizer="char", order=4).fit(sentences), "a fine film"
    steps = [model.next_token_probs(text[:t])[token] for t, token in enumerate([*text, "<end>"])]
    assert model.perplexity([text]) == pytest.approx(np.exp(-np.log(steps).mean()))
    assert model.bits_per_character([text]) == pytest.approx(-np.log2(steps).mean())


@pytest.mark.parametrize("tokenizer", ["word", "char"])
def test_a_tiny_vocabulary_wins_by_no_measure(tokenizer, sentences):
    sizes = {"vocab_size": [3, 10, None]}
    search = GridSearchCV(LanguageModel(tokenizer=tokenizer), sizes, cv=2).fit(sentences)
    assert search.cv_results_["rank_test_score"][0] == 3
    tiny, usual = (LanguageModel(tokenizer=tokenizer, vocab_size=n) for n in (3, 200))
    for measure in (LanguageModel.perplexity, LanguageModel.bits_per_character):
        worse, better = (measure(m.fit(sentences[:250]), sentences[250:]) for m in (tiny, usual))
        assert worse > better


@pytest.mark.parametrize("tokenizer", ["word", "char", "bpe"])
@pytest.mark.parametrize("training", [["a"], ["a b", "A a", "a, b"], ["b", "A", "Ab", "aB"]])
def test_all_texts_together_have_a_probability_of_at_most_one(tokenizer, training):
    size = {"vocab_size": 256 if tokenizer == "bpe" else 3}
    model = LanguageModel(tokenizer=tokenizer, **size).fit(training * 50)
    texts = ["".join(t) for n in range(5) for t in itertools.product("aAbB ,\u00ad", repeat=n)]
    assert 0.01 < np.exp(model.log_probs(texts)).sum() <= 1


@pytest.mark.parametrize("tokenizer", ["word", "char", "bpe"])
def test_no_model_compresses_random_letters(tokenizer):
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("abcABC \n"), 200)) for _ in range(100)]
    model = LanguageModel(tokenizer=tokenizer).fit(texts[:80])
    # Eight characters need three bits. A word in mixed case is paid for twice.
    assert 2.95 < model.bits_per_character(texts[80:]) < 6


def test_the_words_and_the_layout_give_back_the_text():
    rng, tokenizer = np.random.default_rng(0), textnb.WordTokenizer.train(["a"])
    parts = [*"aB.’' \n\t\u00ad\u0301ßİǆ日🙂\ud800", "the", "The", "ＡＢ", " " * 70]
    for text in ("".join(rng.choice(parts, rng.integers(12))) for _ in range(300)):
        words, data = iter(tokenizer.tokenize(text)), b""
        for symbol in spelling._layout_stream(tokenizer, [text]).tolist():
            if symbol < 256:
                data += bytes([symbol])
            elif 256 < symbol <= 260:
                word = next(words)
                form = [word, word.capitalize(), word.upper(), ""][symbol - 257]
                data += form.encode("utf-8", "surrogatepass")
        assert data.decode("utf-8", "surrogatepass") == text and next(words, None) is None


def test_a_text_of_words_scores_the_same_alone_and_in_a_batch(sentences):
    model, texts = LanguageModel().fit(sentences), ["Zyzzyva!", "", " ", "a  FILM", "qat qat"]
    assert model.log_probs(texts) == pytest.approx([model.score([text]) for text in texts])


def test_samples_differ_and_the_seed_repeats_their_series(sentences):
    def series(model):
        return [model.generate("the") for _ in range(3)]

    model = LanguageModel(random_state=5).fit(sentences)
    first = series(model)
    assert len({*first, *series(model)}) == 6
    assert series(clone(model).fit(sentences)) == series(pickle.loads(pickle.dumps(model))) == first
    model.fit(sentences).generate(temperature=0)
    assert model.generate("the", random_state=5) == first[0]  # neither call moves the series on
    assert series(model) == first != series(model.set_params(random_state=6))


def test_generation_keeps_the_prompt_spaces_words_and_stops():
    model = LanguageModel().fit(["the plot was thin"] * 5)
    assert model.generate("", temperature=0) == "the plot was thin"
    assert model.generate("The  Plot", temperature=0) == "The  Plot was thin"
    assert model.generate("the plot ", temperature=0) == "the plot was thin"
    assert model.generate("the", max_tokens=1, temperature=0) == "the plot"
    assert model.generate("the", max_tokens=0) == "the"
    assert model.generate("the", beams=3) == "the plot was thin"


def test_generation_is_seeded_and_never_writes_unknown(sentences):
    model = LanguageModel(vocab_size=30).fit(sentences)
    texts = [model.generate(random_state=seed) for seed in range(5)]
    assert len(set(texts)) == 5 and texts[0] == model.generate()
    assert model.next_token_probs("the").index[0] == "<unk>" and "<unk>" not in "".join(texts)


def test_streaming_a_character_that_spans_tokens():
    bytes_only = textnb.BPETokenizer.train(["x"], vocab_size=256)
    model = LanguageModel(tokenizer=bytes_only, order=6).fit(["é 日本 🙂"] * 9)
    assert list(model.stream("é", temperature=0)) == [" ", "日", "本", " ", "🙂"]
    assert model.generate("é", max_tokens=5, temperature=0) == "é 日"


def test_it_is_a_scikit_learn_estimator(sentences):
    model = LanguageModel(order=2).fit(pd.Series(sentences))
    again = clone(model).fit(text for text in sentences)
    loaded = pickle.loads(pickle.dumps(model))
    assert model.score(sentences) == again.score(sentences) == loaded.score(sentences)
    search = GridSearchCV(LanguageModel(tokenizer="char"), {"order": [1, 4]}, cv=2).fit(sentences)
    assert search.best_params_ == {"order": 4}


@pytest.mark.parametrize(
    "setting",
    [
        {"model": "gpt"},
        {"order": 0},
        {"order": 2.5},
        {"order": 10**9},
        {"discount": 0},
        {"discount": 2},
        {"tokenizer": "words"},
        {"vocab_size": 1},
        {"layers": 2},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        LanguageModel(**setting).fit(["a b"])


def test_bad_input_is_explained():
    with pytest.raises(NotFittedError):
        LanguageModel().generate()
    with pytest.raises(TypeError, match="one string"):
        LanguageModel().fit("a b")
    with pytest.raises(ValueError, match="nothing to learn"):
        LanguageModel().fit(["", ""])
    with pytest.raises(ValueError, match="GB"):
        ngram_tables.NgramModel(100).fit(np.broadcast_to(0, 10**7), 5, 0)
    model = LanguageModel().fit(["a b"])
    with pytest.raises(ValueError, match="empty"):
        model.perplexity([])
    with pytest.raises(TypeError, match="prompt"):
        model.generate(7)
    with pytest.raises(ValueError, match="temperature"):
        model.stream("a", temperature=-1)
    with pytest.raises(ValueError, match="top_k"):
        model.generate("a", beams=2, top_k=5)
    with pytest.raises(ValueError, match="Lower beams"):
        model.generate("a", beams=10**9)


def test_counting_never_loads_torch():
    script = (
        "import sys, textnb, textnb.lessons.language_models;"
        "model = textnb.LanguageModel().fit(['a b']); model.generate(); model.perplexity(['a']);"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
