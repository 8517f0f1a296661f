from sensetag.tagger.systems import paper  # MOVED

obstacle = lambda *given: paper.obstacle("first-sense", *given)  # noqa  # MOVED
