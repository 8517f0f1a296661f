from sensetag.tagger.scoring import choose_classes as choose_classes  # MOVED
from sensetag.tagger.scoring import is_in_classes as is_in  # noqa: F401  # MOVED
