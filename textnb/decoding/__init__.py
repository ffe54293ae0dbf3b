"""From a model's next-token scores to text: greedy search, sampling, beams and streaming."""

from textnb.decoding.beams import Hypothesis, beam_hypotheses, beam_search
from textnb.decoding.continuation import Continuation
from textnb.decoding.sampling import (
    PADDING,
    Floats,
    Ids,
    Seed,
    Step,
    check_sampling,
    greedy,
    penalize_repeats,
    probabilities,
    sample,
    sample_tokens,
    select_rows,
)

__all__ = [
    "PADDING",
    "Continuation",
    "Floats",
    "Hypothesis",
    "Ids",
    "Seed",
    "Step",
    "beam_hypotheses",
    "beam_search",
    "check_sampling",
    "greedy",
    "penalize_repeats",
    "probabilities",
    "sample",
    "sample_tokens",
    "select_rows",
]
