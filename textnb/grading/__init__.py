"""Assignments: their tests, which a student runs, and their grading, which needs Otter."""

from .questions import Question

__all__ = ["Question"]
