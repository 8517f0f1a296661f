import json
import resource
import shutil
import signal
import subprocess
import sys

import pytest

import sensetag


def test_train_tag_and_score(run, corpus_file, mini_wordnet, tmp_path):
    model = tmp_path / "model"
    result = run("train", corpus_file, "-o", model, "--lexicon", "wordnet", "--dev", corpus_file)
    assert "linear (open track), which reads form, lemma, pos" in result.err
    tagged = run("tag", corpus_file, "--model", model).out
    assert json.loads(run("score", "-", "--json", stdin=tagged).out)["overall"]["f1"] == 100
    assert json.loads(run("info", model, "--json").out)["pos_tagset"] == "Penn"
    assert "train.tsv" in run("info", model).out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--system closed-chunker --lexicon wordnet", "uses no lexicon"),
        ("--system open-chunker", "add `--lexicon wordnet`"),
        ("--system open-chunker --lexicon wordnet --space en-window", "leave out --space"),
        ("--system crf", "no system 'crf'"),
        ("--encoder gpt2", "add `--system encoder`"),
        ("--fine-tune", "add `--system encoder`, or drop --fine-tune"),
        ("--init nowhere", "nowhere is not a sensetag model"),
        ("--init en --lexicon wordnet", "drop --lexicon"),
        ("--init en --use form", "drop --use"),
        ("--init en --system linear", "is of system distilled: drop --system"),
        ("--init en --language it", "tags the language en"),
        ("--lexicon nowhere.tsv", "no lexicon 'nowhere.tsv'"),
        ("--use form,colour", "no column 'colour'"),
    ],
)
def test_a_wrong_request_gets_one_message(options, message, run, corpus_file, tmp_path):
    result = run("train", corpus_file, "-o", tmp_path / "model", *options.split())
    assert result.status == 1
    assert message in result.err
    assert not list(tmp_path.iterdir())


def test_tag_correct_adapt_and_score(run, pet_model, tmp_path):
    text, corrected, adapted = (tmp_path / name for name in ("a.txt", "corrected.conll", "adapted"))
    text.write_text("The cats sleep in New York. Dogs bark.")
    tagged = run("tag", text, "--model", pet_model).out
    # As an annotation tool exports it, with spaces between the columns.
    corrected.write_text(tagged.replace("noun.location", "CITY").replace("\t", " "))
    assert "new classes: CITY" in run("train", corrected, "--init", pet_model, "-o", adapted).err
    tagged = run("tag", corrected, "--model", adapted).out
    assert json.loads(run("score", "-", "--json", stdin=tagged).out)["overall"]["f1"] == 100
    assert sensetag.load(pet_model).hash in run("info", adapted).out

    before = sensetag.load(adapted).hash
    assert "would be lost" in run("train", corrected, "--init", adapted, "-o", adapted).err
    assert sensetag.load(adapted).hash == before


def test_distil_reads_a_table_in_the_language_given(run, pet_model, tmp_path):
    table = tmp_path / "posts.csv"
    table.write_text("title,body\nDogs bark,Los gatos duermen en casa\n")
    command = "distil", pet_model, table, "-o", tmp_path / "student", "--text-column", "title"
    assert "tags the language en, and not es" in run(*command, "--language", "es").err
    assert run(*command, "--language", "en", "--lines", "--passes", 1).status == 0
    assert sensetag.load(tmp_path / "student").provenance["tokens"] == 2


def test_a_folder_of_other_things_is_not_replaced(run, corpus_file, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    assert "give -o a new folder" in run("train", corpus_file, "-o", tmp_path).err
    assert (tmp_path / "thesis.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["weights.npy", "values.json.gz", "manifest.json"])
def test_a_truncated_model_is_a_clear_error(name, run, pet_model, tmp_path):
    folder = shutil.copytree(pet_model, tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    result = run("tag", "-", "--model", folder, stdin="Dogs bark.")
    assert (result.status, result.out) == (1, "")
    assert f"is damaged: {name}" in result.err


@pytest.mark.parametrize("fault", ["full disk", "termination"])
def test_a_failed_training_leaves_the_earlier_model_whole(fault, corpus_file, pet_model, tmp_path):
    folder = shutil.copytree(pet_model, tmp_path / "model")
    command = [sys.executable, "-B", "-m", "sensetag", "train", corpus_file, "-o", folder]
    command += ["--passes", "1" if fault == "full disk" else "100000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        if fault == "full disk":
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1000, 1000))
        else:
            process.stderr.readline()
            process.send_signal(signal.SIGTERM)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert sensetag.load(folder).hash == sensetag.load(pet_model).hash
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize("free_bytes", [20, 1000, 9000])
def test_a_full_disk_ends_a_chunkers_training_in_one_line(free_bytes, corpus_file, tmp_path):
    command = [sys.executable, "-B", "-m", "sensetag", "train", corpus_file, "-o", tmp_path / "a"]
    result = subprocess.run(
        [*command, "--system", "closed-chunker"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (free_bytes, free_bytes)),
    )
    note_on_columns, line = result.stderr.splitlines()
    assert "read as tab-separated" in note_on_columns
    assert result.returncode == 1
    assert "CRFsuite could not finish" in line
    assert "TMPDIR" in line
    assert not list(tmp_path.iterdir())
