from sensetag.tagger.systems.task import labels_of as labels_of  # MOVED
