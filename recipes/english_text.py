"""The unlabelled text that `en` learns from."""

from collections.abc import Iterator
from pathlib import Path

from selection import Forms, choose, prose

from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.wikipedia.sources import read_documents
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.lexicon import Lexicon

NOVEL_TOKENS, WIKIPEDIA_TOKENS = 450_000, 1_950_000
# The first paragraphs of each article, so that long articles do not crowd out the others.
PARAGRAPHS = 16


def texts(data: Path, *names: str) -> Iterator[str]:
    return (document.text for document in read_documents([data / name for name in names]))


def unlabelled_text(data: Path, lexicon: Lexicon, vectors: WordVectors) -> dict[str, list[Forms]]:
    tokeniser = Tokeniser("en")
    lines = (line for text in texts(data, "text/masc.jsonl.xz") for line in text.splitlines())
    web = [tuple(sentence.forms) for line in lines for sentence in tokeniser.sentences(line)]
    novels = prose(texts(data, "text/novels-en.jsonl.xz"), tokeniser)
    articles = texts(data, "wikipedia/schools.jsonl.xz", "wikipedia/extracted")
    paragraphs = (line for text in articles for line in text.splitlines()[:PARAGRAPHS])
    return {
        "MASC": [forms for forms in dict.fromkeys(web) if len(forms) <= 70],
        "novels": choose(novels, NOVEL_TOKENS, lexicon, vectors),
        "Wikipedia": choose(prose(paragraphs, tokeniser), WIKIPEDIA_TOKENS, lexicon, vectors),
    }
