"""Super-sense tagging: features, learners, one decoder and the scorer."""
