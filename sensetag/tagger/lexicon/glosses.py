from sensetag.tagger.lexicon.synsets import GLOSSES_KIND as KIND  # noqa: F401  # MOVED
from sensetag.tagger.lexicon.synsets import Glosses as Glosses  # MOVED
