"""The diagrams, explorers and exercises of lesson 25."""

from textnb.lessons.fast_inference import exercises
from textnb.lessons.fast_inference.diagrams import draft_diagram, memory_diagram
from textnb.lessons.fast_inference.explorers import draft_explorer, rounding_explorer

__all__ = ["draft_diagram", "draft_explorer", "exercises", "memory_diagram", "rounding_explorer"]
