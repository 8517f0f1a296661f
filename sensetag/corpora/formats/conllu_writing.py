from sensetag.corpora.formats.conllu import to_tokenlist as to_tokenlist  # MOVED
