"""`sensetag score` and `compare`."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from sensetag.cli.common import (
    Columns,
    Encoding,
    Format,
    Gazetteers,
    Header,
    Json,
    LexiconName,
    Seed,
    Use,
    columns_to_use,
    show_progress,
)
from sensetag.core.errors import InputError, Option, SensetagError
from sensetag.core.files import open_output
from sensetag.core.staging import protect
from sensetag.corpora.labels import UNANNOTATED

if TYPE_CHECKING:
    from sensetag.corpora.formats.base import LabelRows

app = typer.Typer()

Html = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Also write a page with bars, confusions and errors."),
]
Classes = Annotated[
    str | None,
    typer.Option(
        metavar="NAMES",
        help="Count only these, such as noun,verb.motion or PER,LOC; or all.",
        show_default="the parts of speech that the gold labels cover",
    ),
]

_NUMBERS = re.compile(r"[0-9][0-9,]*")
# `1,500` and `10,000` would pass for lists of two sizes. `50,100` is one.
_THOUSANDS = re.compile(r"^[0-9],[0-9]{3}$|,0[0-9]{2}")


@app.command()
def score(
    gold: Annotated[
        Path,
        typer.Argument(
            metavar="FILE|GOLD",
            help="Alone: gold and predicted labels in the last two columns. Else the gold labels.",
        ),
    ],
    predicted: Annotated[
        Path | None,
        typer.Argument(metavar="[PREDICTED]", help="The same tokens, with predicted labels."),
    ] = None,
    classes: Classes = None,
    as_json: Json = False,
    conlleval: Annotated[
        bool, typer.Option("--conlleval", help="Print what conlleval.pl prints.")
    ] = False,
    html: Html = None,
    format: Format = None,
    columns: Columns = None,
    predicted_columns: Annotated[
        str | None, typer.Option(metavar="NAMES", help="What --columns is to GOLD, for PREDICTED.")
    ] = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score predicted labels against gold ones: accuracy, precision, recall and F."""
    from sensetag.corpora.reading import Reading
    from sensetag.reports.score_report import Mistakes, conlleval_text, score_page, score_text
    from sensetag.tagger.scoring import Evaluation, choose_classes
    from sensetag.tagger.scoring.alignment import read_one_file, read_two_files

    if as_json and conlleval:
        problem = " are two ways to print the scores: choose one"
        raise SensetagError(Option("json"), " and ", Option("conlleval"), problem)
    reading = Reading(format, columns, encoding, header=header)
    if predicted:
        predicted_reading = Reading(format, predicted_columns, encoding, header=header)
        aligned = read_two_files(gold, predicted, reading, predicted_reading)
    else:
        aligned = read_one_file(gold, reading)
        predicted = gold
    if conlleval:
        classes = classes or "all"

    pairs, preview = tee(aligned.sentences)
    chosen_classes = choose_classes(classes, (sentence.labels for sentence, _ in preview))
    # Otherwise `tee` would keep every sentence for it.
    del preview
    evaluation = Evaluation(chosen_classes, allows_alternatives=not conlleval)
    mistakes = Mistakes()
    for gold_sentence, sentence in pairs:
        if conlleval:
            _refuse_unannotated(gold_sentence, gold)
            _refuse_unannotated(sentence, predicted)
        elif gold_sentence.is_document_start:
            continue
        gold_labels, predicted_labels = evaluation.add(gold_sentence.labels, sentence.labels)
        if html:
            mistakes.add(sentence.forms, gold_labels, predicted_labels, sentence.lines[0])
    if not evaluation.tokens:
        raise InputError(gold, None, "no token has a gold label. Give the labelled file first")
    evaluation.check_classes()

    if html:
        title = "Scores" if str(predicted) == "-" else predicted.name
        with open_output(html) as stream:
            stream.writelines(score_page(evaluation, aligned.is_dimsum, mistakes, title))
    if str(html) == "-":
        return
    if as_json:
        record = {"measure": "dimsum" if aligned.is_dimsum else "spans", **evaluation.as_json()}
        print(json.dumps(record, indent=2, ensure_ascii=False))
    elif conlleval:
        print(conlleval_text(evaluation), end="")
    else:
        print(score_text(evaluation, aligned.is_dimsum), end="")


def _refuse_unannotated(sentence: "LabelRows", path: Path) -> None:
    """conlleval.pl would take `_` for a class."""
    if UNANNOTATED in sentence.labels:
        line = sentence.lines[sentence.labels.index(UNANNOTATED)]
        problem = "conlleval cannot score the label _ (not annotated). Leave out "
        raise InputError(path, line, problem, Option("conlleval"))


class _CommandWithLists(TyperCommand):
    """Reads `--system a b` as `--system a --system b`, and likewise `--sizes`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with_value = [option for option in self.params if not getattr(option, "is_flag", True)]
        flags_with_value = {flag for option in with_value for flag in option.opts}
        return super().parse_args(ctx, _repeat_list_flags(args, flags_with_value))


def _repeat_list_flags(words: Sequence[str], flags_with_value: Collection[str]) -> list[str]:
    """Put a list's flag before each further word that follows it, unless that word is a corpus.

    >>> _repeat_list_flags(["--sizes", "10", "20", "train.tsv"], ["--sizes"])
    ['--sizes', '10', '--sizes', '20', 'train.tsv']
    """
    # The flag that each further word of a list needs, by the word's position.
    flags = {}
    corpora = 0
    flag = None
    for position, word in enumerate(words):
        if position > 0 and words[position - 1] in flags_with_value:
            continue
        if word.startswith("-") and word != "-":
            flag = word.partition("=")[0]
        elif flag == "--system" or (flag == "--sizes" and _NUMBERS.fullmatch(word)):
            flags[position] = flag
        else:
            corpora += 1
    repeated = list(words)
    for position, flag in reversed(flags.items()):
        # The last files among the systems make up for the corpora that were not given elsewhere.
        is_file = words[position] == "-" or Path(words[position]).exists()
        if flag == "--system" and is_file and corpora < _corpora_needed(words):
            corpora += 1
        else:
            repeated.insert(position, flag)
    return repeated


def _corpora_needed(words: Sequence[str]) -> int:
    from sensetag.tagger.systems import TRAINABLE

    needs_training = any(word.removeprefix("--system=") in TRAINABLE for word in words)
    has_folds = any(word.startswith("--folds") for word in words)
    return 2 if needs_training and not has_folds else 1


@app.command(cls=_CommandWithLists)
def compare(
    train: Annotated[
        Path, typer.Argument(metavar="CORPUS", help="The labelled corpus to train on.")
    ],
    test: Annotated[
        Path | None,
        typer.Argument(
            metavar="[TEST]",
            help="The labelled corpus to score on. Without it CORPUS is scored: by --folds, or "
            "whole if no system needs training.",
        ),
    ] = None,
    system: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SYSTEM...",
            help="first-sense, closed-chunker, open-chunker, open-svm, linear or encoder; a "
            "trained model, such as en or a folder; or a file of predictions.",
            show_default="all that the resources allow, but encoder",
        ),
    ] = None,
    folds: Annotated[
        int | None,
        typer.Option(min=2, metavar="N", help="Cross-validate on CORPUS, keeping documents whole."),
    ] = None,
    seeds: Annotated[
        str, typer.Option(metavar="N|LIST", help="Train under so many seeds, or these: 1,2,3.")
    ] = "1",
    sizes: Annotated[
        list[str] | None,
        typer.Option(
            metavar="N...",
            help="A learning curve: also train on so many random sentences. --html draws it.",
        ),
    ] = None,
    ablate: Annotated[
        bool,
        typer.Option("--ablate", help="Also leave out each of the paper's features 1-8 in turn."),
    ] = False,
    keep: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save every trained model in this folder.")
    ] = None,
    lexicon: LexiconName = None,
    space: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=DIR",
            help="A word space, and its name in the tables. Systems run with and without it. "
            "Repeats.",
        ),
    ] = None,
    gazetteer: Gazetteers = None,
    use: Use = None,
    classes: Classes = None,
    as_json: Json = False,
    html: Html = None,
    seed: Seed = 0,
    format: Format = None,
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train and score several systems, and test the differences between them."""
    from sensetag.corpora.reading import Reading, read_corpus
    from sensetag.reports.comparison_report import comparison_json, comparison_page, comparison_text
    from sensetag.tagger import comparison
    from sensetag.tagger.arguments import numbers_in
    from sensetag.tagger.features.gazetteer import Gazetteer
    from sensetag.tagger.lexicon import Lexicon

    seed_numbers = numbers_in(seeds, "seeds")
    for size in filter(_THOUSANDS.search, sizes or ()):
        advice = ": write a size without a comma, as 1500, and several with spaces between them"
        raise SensetagError(Option("sizes", size), " could be one size or several", advice)
    size_numbers = numbers_in(",".join(sizes or ()), "sizes")
    spaces = _name_spaces(space or ())
    paths = [train, test] if test else [train]
    # The page is opened before anything is read, so that a wrong name for it costs no training.
    for path in filter(None, [*paths, *(system or ()), *(gazetteer or ()), lexicon]):
        protect(path)
    with open_output(html) if html else nullcontext() as page:
        corpora = [read_corpus([path], format, columns, encoding, header=header) for path in paths]
        test_format = format
        # A pipe cannot be read again to see its format.
        if paths[-1].is_file():
            found, _ = Reading(format, columns, encoding, header=header).open(paths[-1])
            test_format = found.name
        with show_progress() as progress:
            results = comparison.compare(
                corpora[0],
                corpora[1] if test else None,
                system or (),
                lexicon=Lexicon.open(lexicon, encoding, header) if lexicon else None,
                spaces=spaces,
                gazetteers=[Gazetteer.open(path, encoding, header) for path in gazetteer or ()],
                use=columns_to_use(use, columns),
                folds=folds,
                seeds=seed_numbers[0] if seeds.isdigit() else seed_numbers,
                sizes=size_numbers,
                ablate=ablate,
                keep=keep,
                classes=classes,
                dimsum=test_format == "dimsum",
                seed=seed,
                encoding=encoding,
                header=header,
                progress=progress,
            )
        if str(html) != "-":
            print(comparison_json(results) if as_json else comparison_text(results), end="")
        if page:
            title = " → ".join(path.name for path in paths)
            page.writelines(comparison_page(results, title))


def _name_spaces(arguments: Sequence[str]) -> dict[str, str]:
    """Return the folder of each `NAME=DIR`. A bare folder goes by its own name."""
    folders: dict[str, str] = {}
    for argument in arguments:
        name, _, folder = argument.partition("=")
        if not folder:
            name = Path(argument).resolve().name
            folder = argument
        if not name or name in ("lexicon", "gazetteer") or name in folders:
            problem = " needs a name of its own: write it as NAME=DIR"
            raise SensetagError(Option("space", argument), problem)
        # A shell does not expand `~` after `=` everywhere.
        folders[name] = str(Path(folder).expanduser()) if folder.startswith("~") else folder
    return folders
