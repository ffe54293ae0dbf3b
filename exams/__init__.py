"""Exam papers with worked keys. They stay out of the package, which students install."""
