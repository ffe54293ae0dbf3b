"""TextIndex("bm25") against bm25s: indexing, queries and the scores themselves."""

from functools import partial

import bm25s
import numpy as np

import textnb
from benchmarks.figures import figure
from benchmarks.harness import in_new_process, measured, race, report, row, seconds_each
from textnb.kernels.threads import thread_count

METHOD = (
    "The 25,000 IMDb training reviews are indexed from raw strings, each side in a new process and "
    "after a call on a hundred. The queries are the sentences of Rotten Tomatoes' validation "
    "split, from raw strings to the best ten. bm25s uses its own tokenizer, which skips "
    "punctuation and one-letter words, and the better of one thread and all. It keeps stop words, "
    "as textnb does, unless a row says otherwise. Scores are compared on 2,500 reviews, with "
    "textnb's tokens."
)
PEERS = {  # the backend, the stop words, and the targets for indexing and for queries
    "bm25s": ("numpy", None, 4, 2),
    "bm25s with numba": ("numba", None, 4, 2),
    "bm25s with numba, less stop words": ("numba", "en", None, None),
}


def ours(texts, queries):
    textnb.TextIndex().fit(texts[:100]).search_all(queries)
    index, cost = measured(partial(textnb.TextIndex().fit, texts))
    index.search("warm")
    one_by_one = seconds_each(lambda: [index.search(query, 10) for query in queries[:100]]) / 100
    return cost, seconds_each(partial(index.search_all, queries, 10), 1), one_by_one


def theirs(backend, stopwords, texts, queries):
    tokenize = partial(bm25s.tokenize, stopwords=stopwords, show_progress=False)
    index = bm25s.BM25(backend=backend)

    def fit(some):
        index.index(tokenize(some), show_progress=False)

    def search(some, threads=0):
        index.retrieve(
            tokenize(some, return_ids=False), k=10, show_progress=False, n_threads=threads
        )

    fit(texts[:100])
    cost = measured(partial(fit, texts))[1]
    search(queries[:10])
    together = min(seconds_each(partial(search, queries, n), 0.5) for n in (0, thread_count()))
    return cost, together, seconds_each(lambda: [search([query]) for query in queries[:100]]) / 100


def agreement(texts, queries):
    oracle = bm25s.BM25()
    oracle.index([textnb.words(text) for text in texts], show_progress=False)
    expected = np.sort([oracle.get_scores(textnb.words(query)) for query in queries])[:, :-11:-1]
    found = textnb.TextIndex().fit(texts).search_all(queries, 10)["score"]
    error = np.abs(found / expected[expected > 0] - 1).max()
    differ = figure("differ by {error:.0e} of their size at most", error=error)
    return row("the best ten scores", differ, "bm25s", "the same, to 1e-5", error < 1e-5)


def main():
    texts = textnb.load_corpus("imdb")["text"].tolist()
    queries = textnb.load_corpus("rotten_tomatoes", "valid")["text"].tolist()
    rows, mine = [agreement(texts[:2500], queries)], in_new_process(ours, texts, queries)
    jobs = ["index", f"{len(queries)} queries", "one query"]
    for peer, (backend, stopwords, *targets) in PEERS.items():
        costs = in_new_process(theirs, backend, stopwords, texts, queries)
        rows += map(race, jobs, mine, [peer] * 3, costs, [*targets, None])
    report("bm25", METHOD, rows, ["bm25s", "numba"])


if __name__ == "__main__":
    main()
