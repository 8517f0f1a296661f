from sensetag.tagger.training import fit_temperature as fit_temperature  # MOVED
