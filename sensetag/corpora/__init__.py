"""Reads the outside world: corpora, raw text, WordNet, Wikipedia and similarity pairs."""
