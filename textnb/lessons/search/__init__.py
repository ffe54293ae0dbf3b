"""The diagrams, explorers and exercises of lesson 20."""

from textnb.lessons.search import exercises
from textnb.lessons.search.diagrams import contrast_diagram, search_diagram
from textnb.lessons.search.explorers import bm25_explorer, search_explorer

__all__ = ["bm25_explorer", "contrast_diagram", "exercises", "search_diagram", "search_explorer"]
