"""Times `sensetag tag` against python-crfsuite, each as a whole process that writes a file.

    python benchmarks/tagging_speed.py DATA

The English text is Wikipedia, and no passage repeats. The peer needs lemmas and PoS tags, so each
form gets its commonest pair in SemCor's train.tsv; an unseen form is its own lemma, and NNP, CD or
NN by its first character. Both taggers read the same four columns, the last of which is `_`. The
Italian text is Wikipedia, then Europarl.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path
from typing import NamedTuple

PEER = [sys.executable, Path(__file__).with_name("crfsuite_peer.py")]
SENSETAG = [sys.executable, "-m", "sensetag"]
SENTENCE = "The jury praised the mayor of New York.\n"


class Run(NamedTuple):
    tokens: int
    seconds: float
    cpu_seconds: float
    megabytes: float

    @property
    def speed(self):
        return self.tokens / self.seconds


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


def write_input(path, texts, model, tokens, row=None):
    """At least `tokens` tokens of `texts`, as raw text or, given `row`, as columns."""
    import sensetag

    tokeniser, written = sensetag.load(model).tokeniser, 0
    with path.open("w", encoding="utf-8") as stream:
        for text in texts:
            sentences = [sentence.forms for sentence in tokeniser.sentences(text)]
            rows = ("".join(map(row, forms)) + "\n" for forms in sentences) if row else ()
            stream.writelines(rows or [text, "\n\n"])
            written += sum(map(len, sentences))
            if written >= tokens:
                break


def prepare(data, work, tokens, english, italian):
    sources = sorted((data / "wikipedia/extracted").iterdir())
    row = row_maker(data / "semcor/train.tsv")
    write_input(work / "small.tsv", paragraphs(sources), english, tokens, row)
    write_input(work / "large.tsv", paragraphs(sources), english, 10 * tokens, row)
    write_input(work / "english.txt", paragraphs(sources), english, tokens)
    texts = chain(
        paragraphs([data / "wikipedia/dumps/itwiki.xml.gz"]),
        paragraphs([data / "italian/europarl.txt.xz"]),
    )
    write_input(work / "italian.txt", texts, italian, tokens)
    (work / "sentence.txt").write_text(SENTENCE, encoding="utf-8")


def measure(command, work):
    output = work / "output.tsv"
    with output.open("wb") as stream:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=stream, stderr=subprocess.PIPE)
        with process.stderr:
            notes = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(notes.decode())
    with output.open("rb") as stream:
        tokens = sum(line != b"\n" for line in stream)
    return Run(tokens, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def report(runs):
    print("| Run | Tokens | Seconds | CPU seconds | Tokens a second | Largest process, MB |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, run in runs.items():
        times = f"{run.seconds:.2f} | {run.cpu_seconds:.2f}"
        print(f"| {name} | {run.tokens:,} | {times} | {run.speed:,.0f} | {run.megabytes:.0f} |")
    peer, columns, text, italian, _, one_job, two_jobs = runs.values()
    ratios = {
        "Speed on columns, against the peer": columns.speed / peer.speed,
        "Speed on raw text, against columns": text.speed / columns.speed,
        "Speed on Italian, against English": italian.speed / text.speed,
        "Speed of 2 jobs, against 1": two_jobs.speed / one_job.speed,
        "Memory at ten times the input": one_job.megabytes / columns.megabytes,
    }
    print("\n| Ratio | |\n|---|--:|")
    for name, ratio in ratios.items():
        print(f"| {name} | {ratio:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--tokens", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")
    parser.add_argument("--english", default="en", metavar="MODEL")
    parser.add_argument("--italian", default="it", metavar="MODEL")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        # A child's peak memory starts at its parent's, so this process has to stay small.
        with ProcessPoolExecutor(1) as pool:
            models = options.english, options.italian
            prepared = pool.submit(prepare, options.data, work, options.tokens, *models)
            training = [*PEER, "train", options.data / "semcor/train.tsv", work / "peer"]
            subprocess.run(training, check=True)
            prepared.result()

        def tag(name, model=options.english, jobs=1):
            return [*SENSETAG, "tag", work / name, "--model", model, "--jobs", str(jobs)]

        commands = {
            "python-crfsuite, columns": [*PEER, "tag", work / "small.tsv", work / "peer"],
            "English, columns": tag("small.tsv"),
            "English, raw text": tag("english.txt"),
            "Italian, raw text": tag("italian.txt", options.italian),
            "English, one sentence": tag("sentence.txt"),
        }
        runs = {
            name: min(measure(command, work) for _ in range(options.repeats))
            for name, command in commands.items()
        }
        runs["English, columns, 1 job"] = measure(tag("large.tsv"), work)
        runs["English, columns, 2 jobs"] = measure(tag("large.tsv", jobs=2), work)
    report(runs)


if __name__ == "__main__":
    main()
