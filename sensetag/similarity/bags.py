from sensetag.similarity.vectors import normalise as normalise  # MOVED
