"""Assignments: their tests, which a student runs, and their grading, which needs Otter."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
