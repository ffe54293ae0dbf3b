"""NgramVectorizer, with scikit-learn's CountVectorizer as the oracle."""

import pickle
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer

from textnb import NgramVectorizer, load_corpus, words
from textnb.text import trie
from textnb.text.vectorizer import MAX_ORDER


@pytest.fixture(scope="module")
def reviews():
    return load_corpus("rotten_tomatoes", "train")["text"].head(600).tolist()


def features(texts, **options):
    return NgramVectorizer(**options).fit(texts).get_feature_names_out().tolist()


def assert_agrees(train, new, **options):
    ours = NgramVectorizer(**options)
    theirs = CountVectorizer(tokenizer=words, token_pattern=None, **options)
    for method, texts in [("fit_transform", train), ("transform", new)]:
        got, expected = getattr(ours, method)(texts), getattr(theirs, method)(texts)
        assert (got.format, got.shape, got.dtype) == ("csr", expected.shape, expected.dtype)
        assert got.has_canonical_format and (got != expected).nnz == 0
    assert ours.vocabulary_ == theirs.vocabulary_
    assert ours.lengths().tolist() == [len(name.split(" ")) for name in ours.vocabulary_]


@pytest.mark.parametrize("ngram_range", [(1, 1), (1, 2), (2, 2), (2, 4), (1, 10)])
@pytest.mark.parametrize(
    "options", [{}, {"min_df": 2}, {"min_df": 0.01, "binary": True}, {"dtype": np.float32}]
)
def test_equals_count_vectorizer(reviews, ngram_range, options):
    assert_agrees(reviews[:400], ["", *reviews[400:], ""], ngram_range=ngram_range, **options)


def test_blocks_are_joined_in_order(reviews, monkeypatch):
    monkeypatch.setattr(trie, "BLOCK", 7)  # shorter than most texts, so some blocks are empty
    assert_agrees(["", *reviews[:60], "", ""], reviews[60:90], ngram_range=(1, 3))


TEXTS = st.lists(st.text("ab é\u0301'!\x00\n中😀", max_size=14), min_size=1, max_size=6)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(TEXTS, TEXTS, st.integers(1, 3), st.integers(0, 2), st.integers(1, 2))
def test_equals_count_vectorizer_on_odd_texts(train, new, shortest, more, min_df):
    train = [*train, "a b a", "a b a"]  # so that something is always left to count
    assert_agrees(train, new, ngram_range=(shortest, shortest + more), min_df=min_df)


@pytest.mark.parametrize("binary", [False, True])
def test_max_features_keeps_the_most_frequent(reviews, binary):
    options = {"ngram_range": (1, 2), "binary": binary}
    theirs = CountVectorizer(tokenizer=words, token_pattern=None, **options)
    counts, names = theirs.fit_transform(reviews), theirs.get_feature_names_out()
    totals = counts.sum(axis=0).A1
    kept = sorted(sorted(range(len(names)), key=lambda i: (-totals[i], names[i]))[:300])

    ours = NgramVectorizer(max_features=300, **options)
    assert (ours.fit_transform(reviews) != counts[:, kept]).nnz == 0
    assert (ours.transform(reviews) != counts[:, kept]).nnz == 0
    assert ours.get_feature_names_out().tolist() == names[kept].tolist()


def test_tied_counts_go_to_the_first_in_alphabetical_order():
    assert features(["d z c z b a"], max_features=3) == ["a", "b", "z"]
    assert features(["a b z c z d"], max_features=3) == ["a", "b", "z"]


def test_max_features_chooses_among_those_that_min_df_keeps():
    assert features(["a a a b c", "b c c"], min_df=2, max_features=1) == ["c"]


def test_restrict_keeps_a_bigram_without_its_words():
    vectorizer = NgramVectorizer((1, 2))
    counts = vectorizer.fit_transform(["a b c"])
    assert len(vectorizer.vocabulary_) == 5
    kept = vectorizer.restrict(counts, vectorizer.get_feature_names_out() == "b c")
    assert vectorizer.vocabulary_ == {"b c": 0} and kept.shape == (1, 1)
    assert vectorizer.transform(["b c a b c", "c b"]).toarray().tolist() == [[2], [0]]


def test_no_ngram_spans_two_texts_or_an_unknown_word():
    vectorizer = NgramVectorizer((2, 2)).fit(["a b", "c d"])
    assert list(vectorizer.vocabulary_) == ["a b", "c d"]
    assert vectorizer.transform(["a", "b", "a zzz b"]).nnz == 0


def test_words_are_whole_in_any_script_and_none_is_dropped():
    hindi = "मुझे यह फ़िल्म पसंद है"
    assert features([hindi]) == sorted(unicodedata.normalize("NFC", hindi).split())
    assert features(["café cafe\u0301 didn't didn’t"]) == ["café", "didn't"]
    assert features(["I give it a 2 not"]) == ["2", "a", "give", "i", "it", "not"]


def test_a_million_repeats_are_all_counted():
    counts = NgramVectorizer((1, 3)).fit_transform(["a " * 10**6, " " * 10**6])
    assert counts.toarray().tolist() == [[10**6, 10**6 - 1, 10**6 - 2], [0, 0, 0]]


@pytest.mark.parametrize("container", [pd.Series, np.array, iter, tuple])
def test_any_collection_of_texts(container):
    counts = NgramVectorizer().fit_transform(container(["b a", "a"]))
    assert counts.toarray().tolist() == [[1, 1], [1, 0]]


def test_pickle_clone_and_refit(reviews):
    vectorizer = NgramVectorizer((1, 2), min_df=2)
    counts = vectorizer.fit_transform(reviews)
    assert (pickle.loads(pickle.dumps(vectorizer)).transform(reviews) != counts).nnz == 0
    assert (clone(vectorizer).fit_transform(reviews) != counts).nnz == 0
    assert vectorizer.transform([]).shape == (0, len(vectorizer.vocabulary_))
    assert vectorizer.fit(["a", "a"]).vocabulary_ == {"a": 0}


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        ({}, "one string", r"Pass \[text\]"),
        ({}, pd.DataFrame({"text": ["a"]}), "one column"),
        ({}, ["a", None], "row 1"),
        ({}, ["a", "b", np.nan], "row 2"),
        ({}, [], "nothing to count"),
        ({}, ["", " "], "nothing to count"),
        ({"ngram_range": (3, 3)}, ["a b"], "3 or more tokens"),
        ({"ngram_range": 2}, ["a"], "ngram_range must be a pair"),
        ({"ngram_range": (0, 1)}, ["a"], "ngram_range must be a pair"),
        ({"ngram_range": (2, 1)}, ["a"], "ngram_range must be a pair"),
        ({"ngram_range": (1, MAX_ORDER + 1)}, ["a"], f"limit is {MAX_ORDER}"),
        ({"min_df": 3}, ["a", "a"], "min_df=3"),
        ({"min_df": 1.5}, ["a"], "min_df must be"),
        ({"max_features": 0}, ["a"], "max_features must be"),
        ({"dtype": str}, ["a"], "dtype must be"),
        ({"dtype": np.int8}, ["a " * 200], "dtype must be"),
    ],
)
def test_bad_input_is_named(options, texts, message):
    with pytest.raises((TypeError, ValueError), match=message):
        NgramVectorizer(**options).fit(texts)


def test_not_fitted():
    with pytest.raises(NotFittedError):
        NgramVectorizer().transform(["a"])
    assert not hasattr(NgramVectorizer(), "vocabulary_")


def test_the_row_of_one_text_is_a_matrix_of_its_own():
    texts = ["b a b", "", "c unseen a"]
    vectorizer = NgramVectorizer((1, 2)).fit(texts[:1] + ["c"])
    expected = vectorizer.transform(texts).toarray()
    vectorizer.transform(texts[:1]).resize((3, 2))  # must reach no later row
    for text, counts in zip(texts, expected):
        row = vectorizer.transform([text])
        row.check_format()
        assert (row + row).toarray().tolist() == [(2 * counts).tolist()]
