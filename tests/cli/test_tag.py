import gc
import gzip
import json
import os
import re
import resource
import select
import shutil
import signal
import subprocess
import sys
import time

import pytest

from sensetag import SensetagError, load
from sensetag.core import files
from sensetag.corpora.inputs import LEDGER
from sensetag.corpora.reading import read_documents
from sensetag.corpora.sentence import Sentence
from sensetag.pipeline import pipeline
from sensetag.pipeline.tagging import tag_files
from sensetag.tagger.training import train

TEXT = "The cats sleep in New York.\n"
TAGGED = (
    "The\tO\ncats\tB-noun.animal\nsleep\tB-verb.body\nin\tO\n"
    "New\tB-noun.location\nYork\tI-noun.location\n.\tO\n\n"
)
CONLLU = (
    "1\tDogs\tdog\tNOUN\tNNS\t_\t2\tnsubj\t_\tSupersense=B-gold\n"
    "2\tsleep\tsleep\tVERB\tVBP\t_\t0\troot\t_\t_\n\n"
)


@pytest.fixture
def tag(run, pet_model):
    def tag(*arguments, model=pet_model, **options):
        return run("tag", "-m", model, *arguments, **options)

    return tag


@pytest.fixture
def command(pet_model):
    return [sys.executable, "-m", "sensetag", "tag", "-m", pet_model]


@pytest.fixture
def books(tmp_path):
    (tmp_path / "books/old").mkdir(parents=True)
    (tmp_path / "books/a.txt").write_text(TEXT)
    (tmp_path / "books/old/b.txt.gz").write_bytes(gzip.compress(TEXT.encode()))
    (tmp_path / "books/old/c.conllu").write_text(CONLLU)
    return tmp_path / "books"


@pytest.fixture
def many_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 500)
    monkeypatch.setattr(pipeline, "MIN_PARALLEL_CHARACTERS", 1000)
    path = tmp_path / "long.txt"
    path.write_text("".join(f"Dogs bark {number} times. {TEXT}" for number in range(200)))
    return path


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


def test_raw_text_becomes_columns(tag):
    result = tag("-", stdin=TEXT)
    assert (result.status, result.out) == (0, TAGGED)
    assert result.err == "standard input: read as raw text\n"


def test_the_output_of_raw_text_reads_back(tag):
    once = tag("-", stdin="The\tcats\nsleep in\u2028New\fYork and # here.\n\n\t\nDogs bark.").out
    twice = tag("-", stdin=once).out
    assert [line.rpartition("\t")[0] for line in twice.split("\n")] == once.split("\n")


def test_columns_come_back_with_one_more_and_gold_is_never_read(tag):
    text = "-DOCSTART- -X- -X- O\n\nDogs NNS B-NP {}\nsleep  VBP B-VP O\n\n\nDogs NNS B-NP O\n"
    expected = (
        "-DOCSTART- -X- -X- O O\n\nDogs NNS B-NP {} B-noun.animal\n"
        "sleep  VBP B-VP O B-verb.body\n\n\nDogs NNS B-NP O B-noun.animal\n"
    )
    for gold in ("B-PER", "no-label"):
        assert tag("-", stdin=text.format(gold)).out == expected.format(gold)


def test_confidence_is_a_last_column(tag):
    for text in (TEXT, TAGGED):
        rows = [line.split("\t") for line in tag("-", "--confidence", stdin=text).out.splitlines()]
        assert rows[1][-2] == "B-noun.animal"
        assert all(0.3 < float(row[-1]) <= 1 for row in rows[:-1])


def test_conllu_labels_are_not_lost_silently(tag):
    result = tag("-", stdin=CONLLU)
    assert "\tGoldSupersense=B-gold|Supersense=B-noun.animal\n" in result.out
    assert "GoldSupersense" in result.err
    result = tag("-", "--to", "columns", stdin=CONLLU)
    assert result.out.startswith("Dogs\tdog\tNOUN\tB-noun.animal\n")
    assert "take the place" in result.err


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("out.conllu", "Supersense=B-noun.animal"),
        ("out.dimsum", "\tn.animal\t"),
        ("out.csv", ",4,8,cats,noun.animal,"),
        ("out.jsonl", '"supersense": "noun.animal"'),
        ("out.html", "</html>"),
        ("out.tsv", TAGGED),
    ],
)
def test_the_name_of_the_output_picks_its_format(tag, tmp_path, name, expected):
    assert tag("-", "-o", tmp_path / name, stdin=TEXT).status == 0
    assert expected in (tmp_path / name).read_text()


def test_empty_input_gives_empty_output(tag):
    assert [tag("-", stdin=text).out for text in ("", " \n\n")] == ["", ""]


def test_a_folder_is_mirrored_and_a_rerun_skips_what_is_done(tag, books, tmp_path):
    out = tmp_path / "out"
    assert "3 tagged, 0 skipped" in tag(books, "-o", out).err
    assert names(out) == [LEDGER, "a.txt.tsv", "old/b.txt.tsv", "old/c.conllu"]
    assert (out / "old/b.txt.tsv").read_text() == TAGGED
    assert "0 tagged, 3 skipped" in tag(books, "-o", out).err

    before = (books / "a.txt").stat()
    (books / "a.txt").write_text(TEXT.replace("cats", "dogs"))
    os.utime(books / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    (out / "old/b.txt.tsv").unlink()
    assert "2 tagged, 1 skipped" in tag(books, "-o", out).err
    assert "dogs" in (out / "a.txt.tsv").read_text()
    assert "3 tagged" in tag(books, "-o", out, "--confidence").err
    assert "3 tagged" in tag(books, "-o", out).err


def test_another_model_tags_everything_again(tag, books, tmp_path):
    tag(books, "-o", tmp_path / "out")
    train([Sentence(["cats", "sleep"], labels=["B-pet", "O"])] * 5).save(tmp_path / "other")
    assert "3 tagged" in tag(books, "-o", tmp_path / "out", model=tmp_path / "other").err
    assert "B-pet" in (tmp_path / "out/a.txt.tsv").read_text()


def test_bad_files_are_named_and_the_rest_go_on(tag, books, tmp_path):
    (books / "0.txt").write_bytes(b"One line.\ncaf\xe9")
    (books / "1.tsv").write_text("a\tDT\ndog\tNN\nis\n")
    (books / "2.txt").symlink_to("nowhere")
    result = tag(books, "-o", tmp_path / "out")
    assert result.status == 1
    assert all(place in result.err for place in ("0.txt, line 2:", "1.tsv, line 3:", "2.txt: No"))
    assert names(tmp_path / "out") == [LEDGER, "a.txt.tsv", "old/b.txt.tsv", "old/c.conllu"]

    result = tag(books, "-o", tmp_path / "all.jsonl")
    lines = (tmp_path / "all.jsonl").read_text().splitlines()
    assert (result.status, len({json.loads(line)["document"] for line in lines})) == (1, 3)


def test_a_late_fault_leaves_no_part_of_its_file(tag, many_blocks, books, tmp_path):
    many_blocks.write_bytes(many_blocks.read_bytes() + b"\xff")
    (tmp_path / "earlier.tsv").write_text("kept")
    assert tag(many_blocks, books, "-j", 1, "-o", tmp_path / "earlier.tsv").status == 1
    assert (tmp_path / "earlier.tsv").read_text() == "kept"
    assert tag(many_blocks, books / "a.txt", "-j", 1, "-o", tmp_path / "out").status == 1
    assert names(tmp_path / "out") == [LEDGER, "a.txt.tsv"]


def test_sentences_of_two_files_stay_apart(tag, tmp_path):
    for name in ("a.conll", "b.conll"):
        (tmp_path / name).write_text("Dogs\nsleep")
    once = "Dogs\tB-noun.animal\nsleep\tB-verb.body\n"
    assert tag(tmp_path / "a.conll", tmp_path / "b.conll").out == f"{once}\n{once}"


@pytest.mark.parametrize("to", ["columns", "conllu"])
def test_a_text_is_no_part_of_the_row_before_it(tag, books, tmp_path, to):
    (tmp_path / "a.csv").write_text("text,group\nDogs bark.,x\n")
    tag(tmp_path / "a.csv", books / "a.txt", "--to", to, "-o", tmp_path / "all.txt")
    assert [each.metadata for each in read_documents(tmp_path / "all.txt")] == [{"group": "x"}, {}]


def test_inputs_are_never_overwritten(tag, books):
    (books / "link.txt").hardlink_to(books / "a.txt")
    assert "also an input" in tag(books / "a.txt", "-o", books / "link.txt").err
    assert "also an input" in tag(books, "-o", books).err
    assert "would replace the input" in tag(books / "old/c.conllu", "-o", books / "old").err
    assert ((books / "a.txt").read_text(), (books / "old/c.conllu").read_text()) == (TEXT, CONLLU)


def test_two_inputs_never_share_an_output(tag, books, tmp_path):
    (books / "old/b.txt").write_text("Dogs bark.")
    for _ in range(2):
        result = tag(books, "-o", tmp_path / "out")
        assert (result.status, "b.txt.gz: its output would replace" in result.err) == (1, True)
    assert (tmp_path / "out/old/b.txt.tsv").read_text().startswith("Dogs")


def test_outputs_inside_the_folder_are_no_inputs(tag, books):
    tag(books, "-o", books / "tagged")
    assert "0 tagged, 3 skipped" in tag(books, "-o", books / "tagged").err


@pytest.mark.parametrize("output", ["tagged", "old/all.tsv"])
def test_texts_are_counted_once_beside_their_outputs(tag, run, books, pet_model, output):
    (books / "old/c.conllu").unlink()
    before = run("count", books, "-m", pet_model).out
    assert [tag(books, "-o", books / output).status for _ in range(2)] == [0, 0]
    assert run("count", books, "-m", pet_model).out == before
    assert "noun.animal" in run("count", books / output, "-m", pet_model).out


def test_files_that_we_did_not_write_or_that_were_edited_are_kept(tag, books, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "a.txt.tsv").write_text("gold")
    result = tag(books, "-o", out)
    assert (result.status, "a.txt.tsv: kept, since sensetag did not" in result.err) == (1, True)
    (out / "old/c.conllu").write_text("corrected")
    (out / "old/c.conllu").chmod(0o600)
    assert "c.conllu: kept, since it has been edited" in tag(books, "-o", out).err
    assert "c.conllu: kept, since it has been edited" in tag(books, "-o", out, "--confidence").err
    assert (out / "a.txt.tsv").read_text() + (out / "old/c.conllu").read_text() == "goldcorrected"

    assert tag(books, "-o", out, "--force").status == 0
    assert (out / "a.txt.tsv").read_text() == TAGGED
    assert (out / "old/c.conllu").stat().st_mode & 0o777 == 0o600


def test_a_name_of_255_bytes_gets_an_output(tag, books, tmp_path):
    for last in "ab":
        (books / f"{'é' * 125}{last}.txt").write_text(TEXT)
    assert "5 tagged" in tag(books, "-o", tmp_path / "out").err
    assert [path.read_text() for path in (tmp_path / "out").glob("é*.tsv")] == [TAGGED] * 2


def test_a_folders_run_ends_with_its_formats_and_pages_get_an_index(tag, books, tmp_path):
    result = tag(books, "-o", tmp_path / "out", "--to", "html")
    assert "Of 3 files, read 2 as raw text, 1 as CoNLL-U" in result.err
    assert 'href="old/b.txt.html"' in (tmp_path / "out/index.html").read_text()
    assert 'href="../index.html"' in (tmp_path / "out/old/b.txt.html").read_text()
    assert "page that sensetag made" in tag(tmp_path / "out/a.txt.html").err


@pytest.mark.parametrize("name", ["x.json", "x.ann", "x.xlsx"])
def test_an_ending_that_we_do_not_write_is_refused(tag, books, tmp_path, name):
    for source in (books, books / "a.txt"):
        assert "cannot write" in tag(source, "-o", tmp_path / name).err
    assert not (tmp_path / name).exists()


def test_the_cells_of_every_table_reach_the_spans(tag, tmp_path):
    (tmp_path / "a.csv").write_text("text,line,score\nDogs,=1+1,-2\n")
    (tmp_path / "b.jsonl").write_text('{"text": "cats", "group": "x"}\n')
    header, *rows = tag(tmp_path, "--to", "spans").out.splitlines()
    assert header.endswith(",token,lemma,metadata_line,score,group")
    assert [row.split(",")[8:] for row in rows] == [
        ["dogs", "'=1+1", "-2", ""],
        ["cats", "", "", "x"],
    ]


def test_lines_makes_each_line_a_sentence(tag):
    assert (
        tag("-", "--lines", stdin="Dogs bark. Dogs sleep, and\nthe cats sleep.").out.count("\n\n")
        == 2
    )


def test_conllu_from_raw_text_is_numbered_through_and_composed(tag, many_blocks):
    many_blocks.write_text(many_blocks.read_text() + "Un cafe\u0301.")
    text = tag(many_blocks, "--to", "conllu", "-j", 1).out
    assert re.findall(r"# sent_id = (.*)", text) == [str(number) for number in range(1, 402)]
    assert "\tcafé\t" in text


def test_another_language_stops_the_default_model_only(run):
    german = "Der Hund ist nicht mit uns auf dem Berg, und die Katze auch nicht.\n"
    result = run("tag", "-", stdin=german)
    assert (result.status, result.out) == (1, "")
    assert "German" in result.err and "Give `--language de`, or `--language en` to" in result.err
    result = run("tag", "-", "-m", "en", stdin=german)
    assert (result.status, "German" in result.err) == (0, True)
    assert "B-noun.animal" in run("tag", "-", "--language", "it", stdin="Il cane abbaia.").out


def test_tag_files_takes_one_path_and_a_loaded_model(books, pet_model, tmp_path):
    written = tag_files(str(books / "a.txt"), tmp_path / "a.tsv", model=load(pet_model))
    assert [path.read_text() for path in written] == [TAGGED]
    (books / "0.txt").write_bytes(b"caf\xe9")
    with pytest.raises(SensetagError, match=r"0.txt, line 1: .*`encoding`"):
        tag_files(books, tmp_path / "out", model=pet_model)
    assert (tmp_path / "out/a.txt.tsv").read_text() == TAGGED


def test_live_input_is_answered_line_by_line(command):
    def answer(text):
        os.write(process.stdin.fileno(), text.encode())
        assert select.select([process.stdout], [], [], 60)[0]
        return os.read(process.stdout.fileno(), 10_000).decode()

    with subprocess.Popen(
        [*command, "-", "--live"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert answer(TEXT) == f"-DOCSTART-\tline 1\tO\n\n{TAGGED}"
        assert answer(f"{TEXT}The cats sle") == f"-DOCSTART-\tline 2\tO\n\n{TAGGED}"
        assert answer("ep in New York.\n") == f"-DOCSTART-\tline 3\tO\n\n{TAGGED}"


def test_any_number_of_workers_gives_the_same_output(tag, many_blocks):
    alone, together = (tag(many_blocks, "--to", "jsonl", "-j", jobs).out for jobs in (1, 2))
    assert alone.count("\n") == 400
    assert together == alone


def test_a_dask_cluster_gives_the_same_output(tag, many_blocks):
    distributed = pytest.importorskip("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with distributed.LocalCluster(n_workers=1, **settings) as cluster:
        result = tag(many_blocks, "--scheduler", cluster.scheduler_address)
    assert (result.status, result.out) == (0, tag(many_blocks, "-j", 1).out)


def test_a_short_run_starts_no_worker_and_imports_nothing_heavy(command):
    traced = [command[0], "-X", "importtime", *command[1:], "-", "-j", "4"]
    result = subprocess.run(traced, input=TEXT, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"concurrent.futures.process", "nltk", "onnxruntime", "rich", "scipy"}


def test_a_reader_that_leaves_ends_the_run_quietly(command, tmp_path):
    (tmp_path / "long.txt").write_text(TEXT * 20_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, tmp_path / "long.txt"], **pipes) as process:
        assert process.stdout.readline() == "The\tO\n"
        process.stdout.close()
        assert process.stderr.read().endswith("read as raw text\n")


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_loses_nothing_and_leaves_no_litter(tag, command, tmp_path, how):
    output = tmp_path / "out.tsv"
    output.write_text("kept")
    with subprocess.Popen([*command, "-", "-o", output], stdin=subprocess.PIPE) as process:
        while len(names(tmp_path)) == 1 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(how)
        process.wait()
    assert output.read_text() == "kept"
    if how == signal.SIGKILL:
        tag("-", "-o", output, stdin=TEXT)
    assert names(tmp_path) == ["out.tsv"]


def test_a_full_disk_keeps_what_is_done_and_leaves_no_litter(command, books, tmp_path):
    (books / "z.txt").write_text(TEXT * 1000)
    result = subprocess.run(
        [*command, books, "-o", tmp_path / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr.endswith("z.txt.tsv: File too large\n")) == (1, True)
    assert names(tmp_path / "out") == [LEDGER, "a.txt.tsv", "old/b.txt.tsv", "old/c.conllu"]


ITALIAN = ["Il cane dorme.", "La casa della nonna.", "Non piove più.", "Sono gli amici."]


@pytest.fixture
def short_italian(tmp_path):
    (tmp_path / "answers").mkdir()
    for number, text in enumerate([*ITALIAN, "Che bella giornata!", "Anche una mela."]):
        (tmp_path / f"answers/{number}.txt").write_text(text)
    return tmp_path / "answers"


def test_short_files_are_judged_together_before_anything_is_written(run, short_italian, tmp_path):
    result = run("tag", short_italian, "-o", tmp_path / "out")
    assert result.status == 1
    assert "these files are Italian, and the model tags English. Give `--language it`" in result.err
    assert names(tmp_path / "out") == []
    result = run("tag", short_italian, "-m", "en")
    assert (result.status, result.err.count("many labels will be wrong")) == (0, 1)


def test_short_files_are_sampled_from_the_whole_folder(run, tmp_path):
    for number in range(210):
        (tmp_path / f"a{number}.txt").write_text(str(number))
    for number in range(401):
        (tmp_path / f"b{number}.txt").write_text(ITALIAN[number % 3])
    result = run("tag", tmp_path)
    assert (result.status, result.out) == (1, "")
    assert "these files are Italian" in result.err


def test_one_file_in_another_language_does_not_stop_the_others(run, tmp_path):
    (tmp_path / "a.txt").write_text("Der Hund ist nicht mit uns auf dem Berg. " * 10)
    (tmp_path / "b.txt").write_text("Dogs bark.")
    result = run("tag", tmp_path)
    assert (result.status, result.out.split()[-6]) == (1, "Dogs")
    assert "a.txt: this is German" in result.err


def test_nothing_that_the_command_reads_is_replaced(run, tag, books, pet_model, tmp_path):
    corrections = tmp_path / "own.csv"
    corrections.write_text("cats,PET\n")
    model = shutil.copytree(pet_model, tmp_path / "model")
    for output in (corrections, model / "manifest.json", model / "README.md"):
        before = output.read_bytes()
        options = "--corrections", corrections, "--to", "spans", "-o", output, "--force"
        assert "also an input" in tag(books / "a.txt", *options, model=model).err
        assert output.read_bytes() == before
    corrections = corrections.rename(tmp_path / "a.txt.csv")
    options = "--corrections", corrections, "--to", "spans", "-o", tmp_path, "--force"
    assert "would replace the input" in tag(books / "a.txt", *options).err
    assert corrections.read_text() == "cats,PET\n"


def test_corrections_among_the_texts_are_no_text_and_unused_ones_are_named(tag, books, tmp_path):
    (books / "own.csv").write_text("cats,PET\nowls,PET\n")
    options = "--corrections", books / "own.csv", "-o", tmp_path / "out"
    result = tag(books, *options)
    assert "3 tagged" in result.err and "1 of 2 matched nothing: 'owls'" in result.err
    (books / "new.txt").write_text("Dogs bark.")
    assert "matched nothing" not in tag(books, *options).err


def test_a_users_file_in_the_place_of_our_output_is_read(tag, books):
    tag(books, "--to", "columns", "-o", books / "all.txt")
    assert "left out 1 of sensetag's own outputs" in tag(books, "--to", "spans").err
    (books / "all.txt").write_text("Dogs bark at owls.")
    assert "all.txt,0,4,Dogs" in tag(books, "--to", "spans").out
    assert "also an input" in tag(books, "-o", books / "all.txt").err


def test_the_run_has_one_note_of_what_was_left_out(tag, tmp_path):
    for name in ("a.html", "b.html"):
        (tmp_path / name).write_text("<html><nav>Home and away</nav><p>Dogs bark.</p></html>")
    assert re.findall(r"Left out (\d+) words", tag(tmp_path).err) == ["6"]


def test_the_header_of_a_table_can_be_named(tag, tmp_path):
    (tmp_path / "a.csv").write_text("Dogs bark.\nThe cats sleep.\n")
    outputs = [tag(tmp_path / "a.csv", flag).out for flag in ("--header", "--no-header")]
    assert [output.count("-DOCSTART-") for output in outputs] == [1, 2]


@pytest.mark.parametrize("to", ["columns", "conllu", "jsonl", "spans", "html"])
def test_a_lone_surrogate_breaks_no_output(tag, tmp_path, to):
    (tmp_path / "a.jsonl").write_text('{"text": "Dogs \\ud83d bark.", "by": "\\udc80"}\n')
    assert tag(tmp_path / "a.jsonl", "--to", to, "-o", tmp_path / "out").status == 0
    assert "bark" in (tmp_path / "out").read_text(encoding="utf-8")


def test_a_terminal_gets_cells_as_text(command, tmp_path):
    (tmp_path / "a.csv").write_text("text,by\nDogs \x1b[2J bark and the cats sleep.,\x1b[31m\n")
    reader, terminal = os.openpty()
    subprocess.run([*command, tmp_path / "a.csv", "--to", "spans"], stdout=terminal, check=True)
    shown = os.read(reader, 10_000)
    os.close(reader)
    os.close(terminal)
    assert b"\\u001b[31m" in shown and b"\x1b" not in shown


@pytest.mark.parametrize(
    "arguments",
    [
        "tag a.txt -m en --model it",
        "tag a.txt --text-column=a --text-column b",
        "train a.tsv -o a -o b",
        "tag a.txt --header --no-header",
        "compare a.tsv --system linear first-sense --lexicon a --lexicon b",
        "space export en-window -o a -o b",
    ],
)
def test_an_option_that_takes_one_value_refuses_a_second(run, arguments):
    result = run(*arguments.split())
    assert (result.status, "takes one value" in result.err) == (2, True)


def test_the_large_models_output_depends_on_neither_blocks_nor_workers(run, tmp_path, monkeypatch):
    text = tmp_path / "story.txt"
    text.write_text("".join(f"Ann saw {n} cranes at the bank. They flew off. " for n in range(40)))
    monkeypatch.setattr("sensetag.tagger.contexts.PASSAGE_TOKENS", 100)

    def output(*options):
        monkeypatch.setenv("SENSETAG_CACHE", str(tmp_path / f"cache{len(names(tmp_path))}"))
        return run("tag", text, "--to", "jsonl", *options).out

    whole = output("-j", 1)
    assert whole.count("\n") == 80
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 300)
    monkeypatch.setattr(pipeline, "MIN_PARALLEL_CHARACTERS", 1000)
    assert output() == whole
    assert output("-j", 2) == whole
    distributed = pytest.importorskip("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with distributed.LocalCluster(n_workers=1, **settings) as cluster:
        assert output("--scheduler", cluster.scheduler_address) == whole


def test_with_the_large_model_a_faulty_file_is_named_in_its_turn(run, books, tmp_path):
    (books / "b.txt").write_bytes(b"caf\xe9")
    (books / "empty.txt").touch()
    result = run("tag", books, "-o", tmp_path / "out")
    assert (result.status, "4 tagged, 0 skipped as up to date, 1 failed" in result.err) == (1, True)
    assert (tmp_path / "out/old/b.txt.tsv").read_text() == TAGGED


def test_a_library_call_leaves_the_collector_alone(books, pet_model, tmp_path, monkeypatch):
    for name in ("disable", "set_threshold", "freeze"):
        monkeypatch.delattr(gc, name)
    assert tag_files(books, tmp_path / "a.jsonl", model=pet_model) == [tmp_path / "a.jsonl"]


def test_a_long_run_names_the_quick_model(run, monkeypatch):
    monkeypatch.setattr("sensetag.tagger.contexts.PASSAGE_TOKENS", 5)
    monkeypatch.setattr("sensetag.pipeline.meter.LONG_RUN_SECONDS", 0)
    monkeypatch.setattr("sensetag.pipeline.meter._LAP_SECONDS", 0)
    assert run("tag", "-", stdin=TEXT * 5).err.count("`--model en` is many times as fast") == 1
