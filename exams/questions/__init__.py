"""A file for each lesson, in which each public function is a question."""
