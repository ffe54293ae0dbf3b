"""The diagrams, explorers and exercises of lesson 22."""

from textnb.lessons.retrieval_augmented import exercises
from textnb.lessons.retrieval_augmented.diagrams import answering_diagram
from textnb.lessons.retrieval_augmented.explorers import answer_explorer, context_explorer

__all__ = ["answer_explorer", "answering_diagram", "context_explorer", "exercises"]
