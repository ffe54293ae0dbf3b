"""The transformer classifier on the official IMDb test half, with its default settings.

    python -m benchmarks.transformer [--valid]

With --valid it is fitted on `train` and scored on `valid`, for tuning, and nothing is stored.
"""

from benchmarks.neural import Target, main

if __name__ == "__main__":
    main("transformer", [Target("transformer", 0.89, 180)])
