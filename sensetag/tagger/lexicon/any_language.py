from sensetag.tagger.lexicon import wordnet_of as wordnet_of  # MOVED
