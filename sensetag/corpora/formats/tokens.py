from sensetag.corpora.formats.token_lines import as_cells as as_cells  # MOVED
