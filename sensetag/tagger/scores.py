from sensetag.tagger.decoder import Scores as Scores  # MOVED
