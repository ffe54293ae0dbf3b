"""`textnb train` and `textnb predict`."""
