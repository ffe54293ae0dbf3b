"""The diagrams, explorers and exercises of lesson 23."""

from textnb.lessons.fine_tuning import exercises
from textnb.lessons.fine_tuning.diagrams import lora_diagram, trade_plot
from textnb.lessons.fine_tuning.explorers import rank_explorer, strength_explorer

__all__ = ["exercises", "lora_diagram", "rank_explorer", "strength_explorer", "trade_plot"]
