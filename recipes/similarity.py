"""Builds the built-in similarity models `classic` and `encoder`, and cross-validates them.

    python recipes/similarity.py DATA

Run it again whenever `en` or `en-window` changes. It needs WordNet and the `encoder` extra. Encoded
texts and glosses stay in sensetag's cache, so only the first run is slow.
"""

import argparse
from pathlib import Path

from sensetag.corpora.pairs import LEVELS, task_files
from sensetag.reports.tables import Table
from sensetag.similarity.measures import choose_measures
from sensetag.similarity.resources import Resources
from sensetag.similarity.training import Examples, build_model, read_rated
from sensetag.storage import BUILTIN

MODELS = ("classic", "encoder")
NOTES = """\
## Sources

It was trained on the training and trial pairs of SemEval-2014 task 3, which people rated for David
Jurgens, Mohammad Taher Pilehvar and Roberto Navigli. It holds numbers derived from those pairs, and
none of their text. WordNet 3.0 is Princeton University's.{encoder}

`recipes/similarity.py` rebuilds it, and `docs/results/similarity.md` has its figures.

## Known weaknesses

It is for English alone. It scores how alike two topics are, and overlooks negation and who did
what. It is weakest on fables, idioms and slang, and on single words.
"""
ENCODER_NOTE = (
    "\nThe encoder is from Sentence Transformers (Apache 2.0), and is downloaded on first use."
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds clss/")
    parser.add_argument("-o", "--output", type=Path, default=BUILTIN)
    parser.add_argument("--only", choices=MODELS, help="build one of the two")
    options = parser.parse_args()

    resources, rows = Resources(keep_texts=True), []
    rated = read_rated(task_files(options.data / "clss", "train", "trial"), None, resources.wordnet)
    for name in [options.only] if options.only else MODELS:
        levels = {
            level: Examples.measure(pairs, scores, choose_measures(name, level), resources)
            for level, (pairs, scores) in rated.items()
        }
        notes = NOTES.format(encoder=ENCODER_NOTE if name == "encoder" else "")
        build_model(levels, resources).save(options.output / name, notes, self_contained=False)
        figures = [examples.evaluate().pearson for examples in levels.values()]
        rows.append([f"`{name}`", *(f"{figure:.3f}" for figure in (*figures, sum(figures)))])
    title = "Pearson by 10-fold cross-validation on the training and trial pairs"
    print(Table(title, ["Model", *LEVELS, "Sum"], rows).as_text())


if __name__ == "__main__":
    main()
