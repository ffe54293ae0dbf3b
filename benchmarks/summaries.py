"""Every method of `summarize` on SciTLDR. With --valid, for tuning, nothing is stored."""

import sys

import textnb
from benchmarks.figures import figure
from benchmarks.harness import beside, in_words, report, row, timed

MODEL = "google-t5/t5-small"
MARGIN = 3  # ROUGE-1 points by which the best method must beat the first sentence


def main(split: str) -> None:
    train, papers = (textnb.load_corpus("scitldr", name) for name in ("train", split))
    picker, fitting = timed(lambda: textnb.SentencePicker().fit(train["source"], train["target"]))
    methods = {"lead": "lead", "TextRank": "textrank", "SentencePicker": picker, MODEL: MODEL}
    rows, rouge_1 = [], {}
    for name, method in methods.items():
        summaries, seconds = timed(lambda m=method: textnb.summarize_all(papers["source"], m, 1))
        scores = textnb.rouge(summaries, papers["references"])
        rouge_1[name] = scores["ROUGE-1"]
        figures = [figure("{scores:.1f} in {seconds:duration}", scores=scores, seconds=seconds)]
        if method is picker:
            figures.append(figure("{seconds:duration} to fit", seconds=fitting))
        rows.append(row(f"ROUGE-1, 2 and L: {name}", figures))

    best = max(rouge_1, key=rouge_1.get)
    gain = rouge_1[best] - rouge_1["lead"]
    ours = figure("{best}: {gain:+.1f}", best=best, gain=gain)
    peer = beside("the first sentence", figure("{score:.1f}", score=rouge_1["lead"]))
    rows.append(row("ROUGE-1 over the first sentence", ours, peer, f"+{MARGIN}", gain >= MARGIN))
    method = (
        f"One sentence for each of the {len(papers)} abstracts in SciTLDR's {split} split. Scores "
        "are rouge-score's F-scores with stemming, each against the best of the references. The "
        f"picker is fitted on the training split. {MODEL} is not fine-tuned, and decodes greedily."
    )
    if split == "test":
        report("summaries", method, rows, ["rouge-score", "scikit-learn", "transformers"])
    else:
        print(*map(in_words, rows), sep="\n")


if __name__ == "__main__":
    main("valid" if "--valid" in sys.argv else "test")
