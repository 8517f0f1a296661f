from sensetag.corpora.pairs import _is_code as is_code  # noqa: F401  # MOVED
from sensetag.corpora.pairs import is_sense as is_sense  # MOVED
