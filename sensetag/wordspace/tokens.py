from sensetag.wordspace.space import split_words as split_words  # MOVED
