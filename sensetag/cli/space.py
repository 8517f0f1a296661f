from sensetag.cli.wordspace import app as app  # MOVED
