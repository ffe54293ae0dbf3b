"""The diagrams, explorers and exercises of lesson 24."""

from textnb.lessons.preferences import exercises
from textnb.lessons.preferences.diagrams import frontier_plot, routes_diagram
from textnb.lessons.preferences.explorers import answers_explorer, tilt_explorer

__all__ = ["answers_explorer", "exercises", "frontier_plot", "routes_diagram", "tilt_explorer"]
