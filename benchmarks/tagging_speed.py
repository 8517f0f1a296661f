"""Times `sensetag tag` against python-crfsuite, each as a whole process that writes a file.

    python benchmarks/tagging_speed.py DATA

The English text is Wikipedia, and no passage repeats. The peer needs lemmas and PoS tags, so each
form gets its commonest pair in SemCor's train.tsv; an unseen form is its own lemma, and NNP, CD or
NN by its first character. Both taggers read the same four columns, the last of which is `_`. The
Italian text is Wikipedia, then Europarl.
"""

import argparse
import subprocess
import sys
from collections import Counter, defaultdict
from itertools import chain, cycle, islice
from pathlib import Path

from processes import (
    SENSETAG,
    add_input_options,
    gain_of_two_cores,
    measure,
    prepared,
    print_ratios,
)

PEER = [sys.executable, Path(__file__).with_name("crfsuite_peer.py")]
SENTENCE = "The jury praised the mayor of New York.\n"
# The runs whose speeds are set against each other.
PAIRS = [
    ("English, columns", "python-crfsuite, columns"),
    *((f"English, {kind}", f"Earlier, {kind}") for kind in ("columns", "raw text", "one sentence")),
    ("Italian, raw text", "English, raw text"),
    ("English, `--confidence`", "English, raw text"),
    ("English, `--to spans`", "English, raw text"),
    ("English, 2 jobs", "English, 1 job"),
]


def paragraphs(sources):
    from sensetag.corpora.wikipedia.sources import read_documents

    seen = set()
    for document in read_documents(sources):
        for paragraph in document.text.split("\n"):
            if paragraph.strip() and hash(paragraph) not in seen:
                seen.add(hash(paragraph))
                yield paragraph


def row_maker(train):
    from sensetag.corpora.reading import read_sentences

    analyses = defaultdict(Counter)
    for sentence in read_sentences(train):
        for form, lemma, pos in zip(sentence.forms, sentence.lemmas, sentence.pos, strict=True):
            analyses[form][f"{lemma}\t{pos}"] += 1
    commonest = {form: counts.most_common(1)[0][0] for form, counts in analyses.items()}

    def guess(form):
        return f"{form}\t{'NNP' if form[0].isupper() else 'CD' if form[0].isdigit() else 'NN'}"

    return lambda form: f"{form}\t{commonest.get(form) or guess(form)}\t_\n"


def write_input(path, texts, language, tokens, row=None):
    """At least `tokens` tokens of `texts`, as raw text or, given `row`, as columns."""
    from sensetag.corpora.text.tokeniser import Tokeniser

    tokeniser, written = Tokeniser(language), 0
    with path.open("w", encoding="utf-8") as stream:
        for text in texts:
            sentences = [sentence.forms for sentence in tokeniser.sentences(text)]
            rows = ("".join(map(row, forms)) + "\n" for forms in sentences) if row else ()
            stream.writelines(rows or [text, "\n\n"])
            written += sum(map(len, sentences))
            if written >= tokens:
                break


def prepare(work, data, tokens):
    sources = sorted((data / "wikipedia/extracted").iterdir())
    row = row_maker(data / "semcor/train.tsv")
    write_input(work / "small.tsv", paragraphs(sources), "en", tokens, row)
    write_input(work / "large.tsv", paragraphs(sources), "en", 10 * tokens, row)
    write_input(work / "english.txt", paragraphs(sources), "en", tokens)
    italian = [data / "wikipedia/dumps/itwiki.xml.gz"], [data / "italian/europarl.txt.xz"]
    write_input(work / "italian.txt", chain(*map(paragraphs, italian)), "it", tokens)
    (work / "sentence.txt").write_text(SENTENCE, encoding="utf-8")
    subprocess.run([*PEER, "train", data / "semcor/train.tsv", work / "peer"], check=True)


def compare(work, repeats, english, italian, earlier):
    def tag(name, *options, model=english, jobs=1):
        return [*SENSETAG, "tag", work / name, "--model", model, "--jobs", jobs, *options]

    def timed(command):
        with (work / "output.tsv").open("wb") as output:
            usage = measure(command, output)
        with (work / "output.tsv").open("rb") as output:
            return usage, sum(line != b"\n" for line in output)

    short = {
        "python-crfsuite, columns": [*PEER, "tag", work / "small.tsv", work / "peer"],
        "English, columns": tag("small.tsv"),
        "English, raw text": tag("english.txt"),
        "Italian, raw text": tag("italian.txt", model=italian),
        "English, one sentence": tag("sentence.txt"),
        "English, `--confidence`": tag("english.txt", "--confidence"),
        "English, `--to spans`": tag("english.txt", "--to", "spans"),
    }
    for kind in ("columns", "raw text", "one sentence") if earlier else ():
        python = ["env", f"PYTHONPATH={earlier}", sys.executable, "-P"]
        short[f"Earlier, {kind}"] = [*python, *short[f"English, {kind}"][1:]]
    # In turns and both ways, so that neither a slow spell nor the run before favours any.
    orders = islice(cycle([1, -1]), repeats)
    rounds = [list(map(timed, [*short.values()][::step]))[::step] for step in orders]
    runs = dict(zip(short, map(min, zip(*rounds, strict=True)), strict=True))
    runs["English, 1 job"] = timed(tag("large.tsv"))
    runs["English, 2 jobs"] = timed(tag("large.tsv", jobs=2))

    print("| Run | Rows written | Seconds | CPU seconds | Largest process, MB |")
    print("|---|--:|--:|--:|--:|")
    for name, ((seconds, cpu_seconds, megabytes), rows) in runs.items():
        print(f"| {name} | {rows:,} | {seconds:.2f} | {cpu_seconds:.2f} | {megabytes:.0f} |")
    ratios = {
        f"{name} / {peer}": runs[peer][0].seconds / runs[name][0].seconds
        for name, peer in PAIRS
        if peer in runs
    }
    small, large = runs["English, columns"][0], runs["English, 1 job"][0]
    ratios["Two separate runs at once / one"] = gain_of_two_cores(small, [tag("small.tsv")] * 2)
    print_ratios(ratios | {"Memory at ten times the input": large.megabytes / small.megabytes})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_input_options(parser)
    parser.add_argument("--tokens", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="of the short runs: the best counts")
    parser.add_argument("--english", default="en", metavar="MODEL")
    parser.add_argument("--italian", default="it", metavar="MODEL")
    parser.add_argument("--earlier", type=Path, help="a checkout of another release, to time too")
    options = parser.parse_args()
    with prepared(options.work, prepare, options.data, options.tokens) as work:
        if not options.prepare:
            compare(work, options.repeats, options.english, options.italian, options.earlier)


if __name__ == "__main__":
    main()
