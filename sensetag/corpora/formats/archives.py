from sensetag.corpora.source import is_archive as is_archive  # MOVED
from sensetag.corpora.source import parsing as parsing  # MOVED
from sensetag.corpora.source import read_checked as read_checked  # MOVED
