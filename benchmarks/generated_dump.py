"""Writes a multistream dump of any number of pages and categories, from real articles.

The real prose is cut into pages, again and again. Each time, enough of its rare words are respelt
for the vocabulary to follow Heaps' law. Category sizes follow Zipf's law. Both laws are fitted to
the real data, and so are the spread of page lengths and the number of categories a page has. Real
templates and references stand between the paragraphs.
"""

import bz2
import html
import json
import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from typing import NamedTuple

import mwparserfromhell
import numpy as np

from sensetag.core.files import open_bytes
from sensetag.core.parallel import Workers, core_count
from sensetag.corpora.wikipedia.sources import read_documents
from sensetag.corpora.wikipedia.wikitext import Site, read_wikitext
from sensetag.wordspace.space import split_words

PAGES_PER_STREAM = 100
# A word is rare if it occurs at most so often in all the real prose.
RARE_COUNT = 3
# A capitalised word becomes a link if it occurs at most so often.
LINKED_COUNT = 1000
LETTERS = re.compile(r"([^\W\d_]+)")
# What a wiki would read as markup, and what XML cannot hold.
NOT_PROSE = re.compile(r"[][{}<>|&\x00-\x08\x0b-\x1f\ufffe\uffff]")

HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">
<siteinfo><case>first-letter</case></siteinfo>
"""
PAGE = """<page><title>{title}</title><ns>0</ns><id>{number}</id>
<revision><timestamp>2011-01-01T00:00:00Z</timestamp><model>wikitext</model>
<text xml:space="preserve">{text}</text></revision></page>
"""


class ProseModel(NamedTuple):
    """The real prose. Its first n tokens have about `heaps_k * n ** heaps_beta` distinct words."""

    word_counts: Counter
    characters_per_token: float
    heaps_k: float
    heaps_beta: float

    def distinct_words(self, tokens):
        return self.heaps_k * tokens**self.heaps_beta


class PageModel(NamedTuple):
    """Real pages. The category of rank r has pages in proportion to `r ** -zipf_exponent`."""

    length_sigma: float
    category_counts: list
    zipf_exponent: float
    snippets: list
    markup_per_character: float


def prose_sources(data):
    return [data / "wikipedia" / name for name in ("extracted", "schools.jsonl.xz")]


def fit_power_law(x, y):
    """Return the factor and the exponent of the least-squares line through log y and log x."""
    exponent, log_factor = np.polyfit(np.log(x), np.log(y), 1)
    return float(np.exp(log_factor)), float(exponent)


def fit_prose(data):
    word_counts = Counter()
    characters = 0
    tokens = 0
    # The distinct words after 100,000 tokens, and after each further tenth more.
    growth = {}
    next_point = 100_000
    for article in read_documents(prose_sources(data)):
        words = split_words(article.text)
        word_counts.update(words)
        characters += len(article.text)
        tokens += len(words)
        if tokens >= next_point:
            growth[tokens] = len(word_counts)
            next_point = 1.1 * tokens
    heaps_k, heaps_beta = fit_power_law(list(growth), list(growth.values()))
    return ProseModel(word_counts, characters / tokens, heaps_k, heaps_beta)


def fit_pages(data):
    english = data / "wikipedia/dumps/enwiki-2016.xml.bz2"
    articles = list(read_documents([english, english.with_name("itwiki.xml.gz")]))
    lengths = [len(article.text) for article in articles if article.text]

    # Only in Wikipedia for Schools are the categories whole.
    schools = read_documents([data / "wikipedia/schools.jsonl.xz"])
    sizes = Counter(category for article in schools for category in article.categories)
    _, slope = fit_power_law(range(1, len(sizes) + 1), sorted(sizes.values(), reverse=True))

    with open_bytes(english) as stream:
        texts = re.findall(r"<text[^>]*>(.*?)</text>", stream.read().decode(), re.DOTALL)
    snippets = []
    prose_characters = 0
    for wikitext in map(html.unescape, texts):
        prose, _ = read_wikitext(wikitext, Site())
        prose_characters += len(prose)
        nodes = mwparserfromhell.parse(wikitext, skip_style_tags=True).nodes
        markup = [str(node) for node in nodes if node.startswith(("{{", "<ref"))]
        # These add no word and no category.
        snippets += [each for each in markup if read_wikitext(each, Site()) == ("", ())]
    return PageModel(
        length_sigma=float(np.std(np.log(lengths))),
        category_counts=[len(article.categories) for article in articles],
        zipf_exponent=-slope,
        snippets=snippets,
        markup_per_character=sum(map(len, snippets)) / prose_characters,
    )


def draw_lengths(model, pages, mean_characters, generator):
    """Return log-normal page lengths. As in MediaWiki, none is over 2 MB with its markup."""
    lengths = generator.lognormal(0, model.length_sigma, pages)
    lengths *= mean_characters / lengths.mean()
    return lengths.clip(20, 1_000_000).astype(int).tolist()


def draw_categories(model, pages, categories, generator):
    """Yield the category numbers of each page. Every category has a page."""
    counts = generator.choice(model.category_counts, pages)
    if counts.sum() < categories:
        raise SystemExit(f"{pages:,} pages have too few memberships for {categories:,} categories")
    weights = np.arange(1, categories + 1) ** -model.zipf_exponent
    drawn = generator.choice(categories, counts.sum() - categories, p=weights / weights.sum())
    memberships = generator.permutation(np.concatenate([np.arange(categories), drawn]))
    for end, number in zip(np.cumsum(counts).tolist(), counts.tolist(), strict=True):
        yield memberships[end - number : end].tolist()


def spellings_for_pass(prose, number):
    """Return how a pass over the real prose writes words: some as links, and some as new words."""
    counts = prose.word_counts
    linked = (word.title() for word, times in counts.items() if times <= LINKED_COUNT)
    spellings = {word: f"[[{word}]]" for word in linked if word.isalpha() and word.istitle()}
    if number == 0:
        return spellings
    tokens = counts.total()
    wanted = prose.distinct_words((number + 1) * tokens) - prose.distinct_words(number * tokens)
    rare = [word for word, times in counts.items() if times <= RARE_COUNT and word.isalpha()]
    for word in random.Random(number).sample(rare, min(round(wanted), len(rare))):
        spellings[word] = f"{word}q{number}"
        spellings[word.title()] = f"[[{word.title()}q{number}]]"
    return spellings


def cut_pages(data, prose, lengths):
    """Yield the prose of pages of these lengths, passing over the articles again and again."""
    lengths = iter(lengths)
    length = next(lengths)
    text = ""
    for number in count():
        spellings = spellings_for_pass(prose, number)
        for article in read_documents(prose_sources(data)):
            text += NOT_PROSE.sub("", article.text) + "\n"
            end = text.find(" ", length)
            while end >= 0:
                pieces = LETTERS.split(text[:end])
                yield "".join(map(spellings.get, pieces, pieces))
                text = text[end + 1 :]
                length = next(lengths, None)
                if length is None:
                    return
                end = text.find(" ", length)


def write_pages(texts, memberships, model):
    """Yield the XML of each page."""
    choose = random.Random(0).choice
    markup_owed = 0
    for number, (text, categories) in enumerate(zip(texts, memberships, strict=True), 1):
        lines = []
        for paragraph in text.split("\n"):
            lines.append(paragraph)
            markup_owed += model.markup_per_character * len(paragraph)
            while markup_owed > 0:
                lines.append(choose(model.snippets))
                markup_owed -= len(lines[-1])
        lines += [f"[[Category:Topic {category}]]" for category in categories]
        opening = " ".join(LETTERS.findall(text[:200])[:2])
        wikitext = html.escape("\n".join(lines), quote=False)
        yield PAGE.format(title=f"{opening} {number}", number=number, text=wikitext)


def write_dump(folder, data, pages, categories, words_per_page):
    """Write `dump.xml.bz2` in `folder`, and what was fitted in `dump.json`."""
    prose = fit_prose(data)
    model = fit_pages(data)
    generator = np.random.default_rng(0)
    lengths = draw_lengths(model, pages, words_per_page * prose.characters_per_token, generator)
    memberships = draw_categories(model, pages, categories, generator)
    page_xml = write_pages(cut_pages(data, prose, lengths), memberships, model)
    xml_bytes = 0

    def streams():
        nonlocal xml_bytes
        yield HEADER.encode()
        for stream in iter(lambda: "".join(islice(page_xml, PAGES_PER_STREAM)).encode(), b""):
            xml_bytes += len(stream)
            yield stream
        yield b"</mediawiki>\n"

    # bz2 releases the interpreter's lock, so threads compress in parallel.
    with ThreadPoolExecutor(core_count()) as pool, (folder / "dump.xml.bz2").open("wb") as dump:
        dump.writelines(Workers(core_count(), pool.submit).map(bz2.compress, streams()))
    facts = {
        "xml_bytes": xml_bytes,
        "heaps_k": prose.heaps_k,
        "heaps_beta": prose.heaps_beta,
        "zipf_exponent": model.zipf_exponent,
        "length_sigma": model.length_sigma,
        "markup_per_character": model.markup_per_character,
    }
    (folder / "dump.json").write_text(json.dumps(facts), encoding="utf-8")
