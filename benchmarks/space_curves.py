"""Learning curves on SemCor for each word space, with and without a lexicon, against controls.

    python benchmarks/space_curves.py DATA pages=DIR categories=DIR window=en-window

This is `sensetag compare --sizes`, except that each space is reduced to its 100 components once,
and not for every model. The largest size is one random sample of SemCor's training split, and the
others are drawn from it under each seed. All models are scored on the whole dev split.
"""

import argparse
import logging
import random
from pathlib import Path

from sensetag import Lexicon, Space, compare, read_corpus
from sensetag.reports.comparison_report import comparison_page, comparison_text
from sensetag.tagger.features.vectors import WordVectors
from sensetag.tagger.training import DEFAULT_COMPONENTS


def load_reduced(name):
    vectors = WordVectors.from_space(Space.load(name), DEFAULT_COMPONENTS)
    return Space(list(vectors.words), vectors.of(vectors.words))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("spaces", nargs="+", metavar="NAME=DIR")
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 100, 300, 1000])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--pages", type=Path, help="write each comparison's page in this folder")
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("sensetag.tagger.comparison").setLevel(logging.INFO)

    corpus = read_corpus(options.data / "semcor/train.tsv")
    largest = min(max(options.sizes), len(corpus))
    positions = sorted(random.Random(0).sample(range(len(corpus)), largest))
    training = [corpus[position] for position in positions]
    test = read_corpus(options.data / "semcor/dev.tsv")
    sizes = [size for size in options.sizes if size < largest]
    spaces = {}
    for argument in options.spaces:
        name, _, folder = argument.partition("=")
        spaces[name] = load_reduced(folder)

    lexicon = Lexicon.open("wordnet")
    conditions = {
        "linear": ("linear", None),
        "open-svm": ("open-svm", lexicon),
        "linear + lexicon": ("linear", lexicon),
    }
    for title, (system, its_lexicon) in conditions.items():
        comparison = compare(
            training,
            test,
            system,
            lexicon=its_lexicon,
            spaces=spaces,
            sizes=sizes,
            seeds=options.seeds,
        )
        print(f"# {title}\n\n{comparison_text(comparison)}", flush=True)
        if options.pages:
            page = "".join(comparison_page(comparison, title))
            (options.pages / f"{title}.html").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
