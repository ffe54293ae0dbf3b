"""`TextIndex("bm25")` and its duplicates, against bm25s and brute force."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise

import bm25s
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError

import textnb
from textnb import TextIndex, words
from textnb.search.bm25 import scan_terms
from textnb.search.duplicates import PARTNERS, near_by_vectors
from tools.notebooks import ROOT

TEXTS = ["a good film", "", "a bad film", "good, good!", "a good film", " \n", "odd \ud83d"]


def random_texts(count, seed=0, vocabulary=300, longest=30):
    rng = np.random.default_rng(seed)
    drawn = (rng.zipf(1.2, rng.integers(longest)) % vocabulary for _ in range(count))
    return [" ".join(f"w{n}" for n in row) for row in drawn]


@pytest.mark.parametrize("n", [1, 7, 10**12])
def test_scores_and_order_are_those_of_bm25s(n):
    texts = random_texts(400)
    queries = [f"{text} unknown w1" for text in random_texts(300, seed=1, longest=6)]
    oracle = bm25s.BM25(method="lucene", k1=1.5, b=0.75)
    oracle.index([words(text) for text in texts], show_progress=False)
    found = TextIndex().fit(texts).search_all(queries, n)
    assert found["query"].unique().tolist() == list(range(300))
    for number, part in found.groupby("query"):
        expected = oracle.get_scores(words(queries[number]))
        np.testing.assert_allclose(part["score"], expected[part["row"]], rtol=1e-5)
        np.testing.assert_allclose(part["score"], np.sort(expected[expected > 0])[::-1][:n], 1e-5)


def test_rows_are_positions_and_ties_go_to_the_earlier():
    column = pd.Series(TEXTS[:6] * 20, index=[9, 9, "x"] * 40)
    found = TextIndex().fit(column).search("GOOD film", n=6)
    assert found.columns.tolist() == ["row", "text", "score"]
    assert found["row"].tolist() == [0, 4, 6, 10, 12, 16]
    assert found["text"].tolist() == column.iloc[found["row"]].tolist()


def test_nothing_found_is_an_empty_table_of_the_same_form():
    index = TextIndex().fit(TEXTS)
    some = index.search_all(["zebra", "", "\ud83d", "bad"])
    assert some[["query", "row"]].to_numpy().tolist() == [[2, 6], [3, 2]]
    for none in (index.search_all([]), index.search_all(["zebra", " "])):
        assert none.empty and none.dtypes.equals(some.dtypes)
    invisible = TextIndex().fit(["\u200b", "\u200b\u200b"])
    assert invisible.search("a").empty and invisible.duplicates().empty


def test_queries_in_blocks_keep_their_numbers(monkeypatch):
    index, queries = TextIndex().fit(random_texts(50)), random_texts(40, seed=1)
    expected = index.search_all(queries)
    monkeypatch.setattr("textnb.search.text_index._PLACES", 150)
    pd.testing.assert_frame_equal(index.search_all(queries), expected)


@pytest.mark.parametrize(
    ("texts", "query"),
    [
        (["京东的都市", "我住在东京都的北边", "今天下雨"], "东京"),
        (["トスを上げる", "明日はテストがあります", "雨です"], "テスト"),
        (["มาก", "วันนี้มีกามเทพ", "ฝน"], "กาม"),
    ],
)
def test_the_order_of_characters_counts_where_there_are_no_spaces(texts, query):
    assert TextIndex().fit(texts).search(query)["row"].tolist() == [1, 0]


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(st.lists(st.text("東京a ,", max_size=6), max_size=4))
def test_terms_are_the_words_and_each_texts_own_pairs(texts):
    scan = scan_terms(texts)
    for text, (start, end) in zip(texts, pairwise(scan.offsets), strict=True):
        pairs = [a + b for a, b in pairwise(words(text)) if a in "東京" and b in "東京"]
        assert sorted(scan.tokens[n] for n in scan.ids[start:end]) == sorted(words(text) + pairs)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda index: index.fit("one text"), TypeError, "not one string"),
        (lambda index: index.fit(pd.Series(["a", None])), ValueError, "row 1"),
        (lambda index: index.fit(["", " "]), ValueError, "nothing to index"),
        (lambda index: index.fit([]), ValueError, "nothing to index"),
        (lambda index: index.search(["a"]), TypeError, "search_all"),
        (lambda index: index.search(None), TypeError, "query must be one string"),
        (lambda index: index.search_all("a"), TypeError, "queries must be a collection"),
        (lambda index: index.search("a", n=0), ValueError, "n must be"),
        (lambda index: index.duplicates(90), ValueError, "threshold must be"),
        (lambda index: index.set_params(model="BM25").fit(["a"]), ValueError, "mean 'bm25'"),
        (lambda index: index.set_params(model=[]).fit(["a"]), ValueError, "Choose one of"),
        (lambda index: index.set_params(precision="int8").fit(["a"]), ValueError, "precision"),
        (lambda index: TextIndex().search("a"), NotFittedError, "Call fit"),
    ],
)
def test_a_mistake_is_named_and_the_index_survives(call, error, message):
    index = TextIndex().fit(TEXTS)
    with pytest.raises(error, match=message):
        call(index)
    assert index.search("bad")["row"].tolist() == [2]


@pytest.mark.parametrize("texts", [TEXTS, random_texts(200)], ids=["few", "many"])
def test_it_is_saved_pickled_and_shared_by_threads(tmp_path, texts):
    index = TextIndex().fit(texts)
    index.save(tmp_path)
    for copy in (textnb.load(tmp_path), pickle.loads(pickle.dumps(index))):
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(copy.search, texts[:20]))
        assert all(table.equals(index.search(text)) for table, text in zip(found, texts))
        assert copy.duplicates().equals(index.duplicates())


def test_bm25_never_loads_torch():
    program = (
        "import sys, textnb; index = textnb.TextIndex().fit(['a']);"
        "index.search('a'); index.duplicates(); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True, cwd=ROOT)


@pytest.mark.parametrize("threshold", [0.5, 0.7, 1])
def test_duplicates_by_words_are_those_of_brute_force(threshold):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.integers(500, size=20)) for _ in range(150)]
    for text in texts[:150]:
        texts.append(" ".join(w if rng.random() < 0.92 else "new" for w in text.split()).upper())
    sets = [{*words(text), *pairwise(words(text))} for text in texts]
    pairs = combinations(range(300), 2)
    truth = {(b, a): len(sets[a] & sets[b]) / len(sets[a] | sets[b]) for a, b in pairs}
    table = TextIndex().fit(texts).duplicates(threshold)
    found = dict(zip(zip(table["row"], table["original"]), table["score"]))
    wanted = {pair for pair, score in truth.items() if score >= threshold}
    assert found.keys() <= wanted and len(table) == len(found) >= 0.98 * len(wanted) > 10
    assert found == pytest.approx({pair: truth[pair] for pair in found})
    assert table["score"].is_monotonic_decreasing


def test_a_repeat_is_paired_with_its_first_copy_and_blanks_with_nothing():
    table = TextIndex().fit(["", "a b", "c", "a b", "", "A  b", "a b"]).duplicates()
    assert table[["row", "original"]].to_numpy().tolist() == [[3, 1], [5, 1], [6, 1]]
    assert table.loc[1, ["text", "original_text", "score"]].tolist() == ["A  b", "a b", 1]


def test_a_crowd_of_copies_makes_no_square_and_leaves_one_text():
    form = "thank you for your order , which has now left our warehouse and has the number"
    texts = ["the same"] * 5_000 + [f"{form} {n}" for n in range(5_000)]
    table = TextIndex().fit(texts).duplicates()
    assert len(table) <= 5_000 * (1 + PARTNERS)
    assert set(range(10_000)) - set(table["row"]) == {0, 5_000}


@pytest.mark.parametrize("count", [1, 128, 129, 1500])
def test_duplicates_by_vectors_are_those_of_brute_force(count):
    rng = np.random.default_rng(0)
    vectors = np.tile(rng.standard_normal((count, 64), np.float32), (2, 1))
    vectors += 0.2 * rng.standard_normal(vectors.shape, np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = np.tril(vectors @ vectors.T, -1)
    partners, scores = near_by_vectors(vectors, 0.9)
    rows, places = (partners >= 0).nonzero()
    np.testing.assert_allclose(scores[rows, places], cosines[rows, partners[rows, places]], 1e-5)
    assert 0.99 * (cosines >= 0.9).sum() <= len(rows) <= (cosines >= 0.9).sum()


@pytest.mark.parametrize(
    ("query", "row"),
    [("abc123", 0), ("ｘ７", 1), ("ガイド", 2), ("ﾊﾟﾝ", 3), ("ケース", 5)],
)
def test_japanese_is_found_in_any_width_and_by_its_long_vowels(query, row):
    texts = [
        "型番はＡＢＣ１２３です",
        "型番はX7です",
        "ｶﾞｲﾄﾞ",
        "パンを買う",
        "スーケ",
        "ケースを買う",
    ]
    assert TextIndex().fit(texts).search(query)["row"][0] == row


def test_a_copy_in_another_width_is_a_duplicate():
    assert TextIndex().fit(["ＡＢＣ　１２３", "abc 123"]).duplicates()["score"].tolist() == [1]
