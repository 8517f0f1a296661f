from sensetag.tagger.systems.paper import FEATURES as FEATURES  # MOVED
from sensetag.tagger.systems.paper import LAST_FEATURE as LAST_FEATURE  # MOVED
from sensetag.tagger.systems.paper import features_of as features_of  # MOVED
