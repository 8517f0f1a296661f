"""Words as vectors: indexes of text, Random Indexing, LSA and imported vectors."""
