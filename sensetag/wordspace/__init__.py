"""Words as vectors: Random Indexing, LSA, imported vectors and pretrained encoders."""
