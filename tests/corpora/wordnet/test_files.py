import os
import shutil
import subprocess
import sys

import pytest

from sensetag.core.errors import SensetagError
from sensetag.corpora.wordnet.files import (
    is_wordnet_installed,
    read_irregular_forms,
    read_senses,
    read_translations,
)
from sensetag.corpora.wordnet.graph import read_tables


@pytest.fixture
def corpora(mini_wordnet_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [str(tmp_path)])
    return shutil.copytree(mini_wordnet_folder / "corpora", tmp_path / "corpora")


def write_table(path, *lemmas):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"00000001-n\tlemma\t{lemma}\n" for lemma in lemmas), "utf-8")


def lemmas(language):
    return [lemma for lemma, _, _ in read_translations(language)]


def test_marks_are_no_part_of_a_lemma(corpora):
    written = ["呼吸+する", "!גָּרוּשׁ", "!?streha", "GAP!", "???", "C++"]
    write_table(corpora / "omw-1.4/jpn/wn-data-jpn.tab", *written)
    assert lemmas("jpn") == lemmas("ja") == ["呼吸する", "גָּרוּשׁ", "streha", "C++"]


def test_the_extended_wordnet_serves_only_the_languages_that_the_other_lacks(corpora):
    for code, lemma in (("deu", "Hund"), ("ita", "wikicane"), ("spa", "perro")):
        write_table(corpora / f"extended_omw/wikt/wn-wikt-{code}.tab", lemma)
    write_table(corpora / "extended_omw/cldr/wn-cldr-deu.tab", "Montag")
    assert lemmas("de") == lemmas("DEU") == ["Hund", "Montag"]
    assert "cane" in lemmas("it")
    assert "wikicane" not in lemmas("it")
    shutil.rmtree(corpora / "omw-1.4")
    for language, name in (("ita", "Italian"), ("es", "Spanish")):
        with pytest.raises(SensetagError, match=f"the wordnet for {name} is not installed: run"):
            lemmas(language)
    for language in ("xx", "../ita"):
        with pytest.raises(SensetagError, match="no wordnet here has the language"):
            lemmas(language)


def without_last_line(text):
    return "".join(text.splitlines(keepends=True)[:-1])


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("data.verb", lambda text: text.replace("3.0", "3.1"), "it is WordNet 3.1, not 3.0"),
        ("data.noun", without_last_line, "data.noun and index.sense do not agree"),
        ("index.sense", lambda text: text[: text.index("\nmoney") + 1], "do not agree"),
        ("index.sense", lambda text: text[:-3], "index.sense is damaged, empty or missing"),
        ("data.adj", lambda text: text.replace("usual", "\0" * 5), "data.adj is damaged"),
        ("verb.exc", lambda text: "", "verb.exc is damaged, empty"),
    ],
)
@pytest.mark.parametrize("read", [read_senses, read_irregular_forms, read_tables])
def test_only_a_whole_wordnet_3_0_is_read(corpora, read, name, change, message):
    file = corpora / "wordnet" / name
    file.write_text(change(file.read_text()))
    with pytest.raises(SensetagError, match=message):
        list(read())


def test_it_is_known_whether_wordnet_is_installed(corpora):
    assert is_wordnet_installed()
    shutil.rmtree(corpora / "wordnet")
    assert not is_wordnet_installed()


def test_wordnet_is_sought_where_nltk_seeks_it_without_importing_nltk(monkeypatch):
    monkeypatch.setenv("NLTK_DATA", os.pathsep.join(["~/one", "two"]))
    program = """
import os, sys
from sensetag.corpora.wordnet.files import nltk_folders
ours = nltk_folders()
assert "nltk" not in sys.modules
import nltk.data
# Older releases of NLTK leave a `~` as it is.
assert list(map(str, ours)) == list(map(os.path.expanduser, nltk_folders()))
"""
    subprocess.run([sys.executable, "-c", program], check=True)
