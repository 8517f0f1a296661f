from sensetag.cli.score import app as app  # MOVED
