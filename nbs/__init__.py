"""The lessons, installed as textnb.course."""
