from sensetag.corpora.formats.columns import parse_names as parse_names  # MOVED
