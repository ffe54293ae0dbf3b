"""The diagrams, explorers and exercises of lesson 21."""

from textnb.lessons.chat_models import exercises
from textnb.lessons.chat_models.diagrams import blocks_diagram, groups_diagram, stages_diagram
from textnb.lessons.chat_models.explorers import chat_explorer

__all__ = ["blocks_diagram", "chat_explorer", "exercises", "groups_diagram", "stages_diagram"]
