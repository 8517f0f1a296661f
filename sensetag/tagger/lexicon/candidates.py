from sensetag.tagger.senses import PRIOR_WIDTH as PRIOR_WIDTH  # MOVED
from sensetag.tagger.senses import Candidates as Candidates  # MOVED
from sensetag.tagger.senses import Target as Target  # MOVED
