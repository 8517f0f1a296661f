import gzip
import json
import pickle

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

from sensetag.core.errors import InputError
from sensetag.corpora.text.tokeniser import Tokeniser
from sensetag.corpora.text.words import word_key
from sensetag.wordspace.exchange import export_vectors, import_vectors
from sensetag.wordspace.space import Space, split_words
from sensetag.wordspace.word_pairs import evaluate, read_rated_pairs


def random_space(words, dimensions=8):
    return Space(words, np.random.default_rng(0).normal(size=(len(words), dimensions)).astype("f4"))


@pytest.mark.parametrize(
    ("form", "word"),
    [
        *[("DOG", "dog"), ("Dell’", "dell'"), ("citta\u0300", "città"), ("Mr.", "mr")],
        *[("sheep-dog", "dog"), ("dog-eared", "dog"), ("dog's", "dog"), ("cat", None), (".", None)],
    ],
)
def test_find(form, word):
    space = random_space(["dog", "dell'", "città", "mr", "sheep", "'s"])
    assert space.find(form) == space.rows.get(word)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("it", "L’arte dell'Ottocento è un'idea d'ITALIA, c'è all'FBI. Perche\u0301 quest'anno?"),
        ("en", "John's dog didn't bark, we'll see; I can't, O'Neill won't at six o'clock."),
        ("en", "The U.S. paid 1,000.50 for a far-off café in the 1960s, they've said."),
        (None, "हिन्दी भाषा и русский язык"),
    ],
)
def test_the_index_and_the_tagger_agree_on_words(language, text):
    forms = [form for sentence in Tokeniser(language).sentences(text) for form in sentence.forms]
    assert split_words(text) == [word_key(form) for form in forms if any(map(str.isalnum, form))]


@given(st.text(st.sampled_from("aeloNnst'’.,1_- \n\u0301É")))
def test_words_are_keys_with_no_space(text):
    assert all(word.split() == [word] == [word_key(word)] for word in split_words(text))


@pytest.mark.parametrize(
    ("words", "language"),
    [
        ("the of and in to a is was as for by with that on from his at", "en"),
        ("di e il la in a che del un per è della i con le si da una non", "it"),
        ("dog cat cane gatto", None),
    ],
)
def test_the_commonest_words_tell_the_language(words, language):
    assert random_space(words.split()).language == language


def test_a_compact_space_is_within_half_a_step(tmp_path):
    space = random_space(["a", "b", "zero"])
    space.vectors[2] = 0
    space.save(tmp_path, compact=True)
    loaded = Space.load(tmp_path)
    assert (loaded.words, loaded.counts, loaded.hash) == (space.words, None, space.hash)
    assert loaded.vectors.dtype == np.float32
    assert np.abs(loaded.vectors - space.vectors).max() < np.abs(space.vectors).max() / 250
    assert dict(loaded.neighbours("a"))["zero"] == 0


@pytest.mark.parametrize(
    ("name", "options"), [("v.txt", []), ("v.gz", []), ("v.bin", ["--binary"])]
)
def test_export_and_import_keep_the_vectors(tmp_path, run, name, options):
    space = random_space(["new york", "città", "7", "new_york"])
    space.save(tmp_path / "space")
    run("space", "export", tmp_path / "space", "-o", tmp_path / name, *options)
    loaded = KeyedVectors.load_word2vec_format(tmp_path / name, binary=bool(options))
    assert loaded.index_to_key == ["new_york", "città", "7"]
    run("space", "import", tmp_path / name, "-o", tmp_path / "again")
    assert (Space.load(tmp_path / "again").vectors == space.vectors[:3]).all()


def test_export_does_not_overwrite_a_stored_file(tmp_path, run):
    random_space(["a", "b"]).save(tmp_path)
    assert run("space", "export", tmp_path, "-o", tmp_path / "vectors.npy").status == 1
    assert Space.load(tmp_path).words == ["a", "b"]


@given(words=st.lists(st.text("ab1. \t\n\xa0é", min_size=1), min_size=1, max_size=5, unique=True))
def test_any_word_can_be_exported_and_read_back(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "vectors.txt"
    export_vectors(random_space(words), path)
    assert import_vectors(path).words == KeyedVectors.load_word2vec_format(path).index_to_key


@pytest.mark.parametrize(
    "text",
    [
        "3 2\nApple 1 2\napple 9 9\nNew_York 3 4.0e0 \n",
        "Apple 1 2\nnew york 3 4",
        "\ufeff2 2\r\n\r\nApple\t1\t2\r\nnew_york  3  4\r\n",
    ],
)
def test_text_vectors_as_they_are_saved(tmp_path, text):
    (tmp_path / "v.vec").write_bytes(text.encode())
    space = import_vectors(tmp_path / "v.vec")
    assert (space.words, space.vectors.tolist()) == (["apple", "new_york"], [[1, 2], [3, 4]])
    assert import_vectors(tmp_path / "v.vec", max_words=1).words == ["apple"]


def test_a_word_that_is_cut_within_a_character_is_skipped_and_counted(tmp_path, run):
    (tmp_path / "v.vec").write_bytes(b"3 2\ncat 1 2\nperch\xc3 3 4\ndog 5 6\n")
    result = run("space", "import", tmp_path / "v.vec", "-o", tmp_path / "space")
    assert "1 word(s) are not UTF-8" in result.err
    assert Space.load(tmp_path / "space").vectors.tolist() == [[1, 2], [5, 6]]


@pytest.mark.parametrize(
    "text",
    [
        "5 2\ncat 1 2\n  9 9\n\n 9 9\ndog 5 6\n\xa0 9 9\n",
        "  0.9 9\ncat 1 2\n\t 9 9\n dog 5 6\n\xa0 \xa0 9 9\n",
    ],
)
def test_keys_of_white_space_are_skipped_with_a_note(tmp_path, run, text):
    (tmp_path / "v.vec").write_text(text, encoding="utf-8")
    result = run("space", "import", tmp_path / "v.vec", "-o", tmp_path / "space")
    assert "3 key(s) are only white space" in result.err
    space = Space.load(tmp_path / "space")
    assert (space.words, space.vectors.tolist()) == (["cat", "dog"], [[1, 2], [5, 6]])


def test_a_fasttext_model(tmp_path):
    model = FastText([["Cat", "dog"]] * 5, vector_size=4, bucket=10, min_count=1, epochs=1)
    save_facebook_model(model, str(tmp_path / "model.bin"))
    space = import_vectors(tmp_path / "model.bin")
    assert space.vectors[space.find("cat")] == pytest.approx(model.wv["Cat"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"2 2\na 1 2\nb 3\n", "line 3: expected a word and then 2 numbers"),
        (b"a 1.5 2\nb 1.5 2 3\n", "line 2"),
        (b"a 1 2\nb nan 2\n", "line 2"),
        (b"3 2\na 1 2\n", "1 of the 3"),
        (b"2 2\na \0\0\x80?\0\0", "cut off"),
        (b"3 1\na \0\0\x80?  \0\0\x80?b \0\0\x80?", "key of white space"),
        (b"a 1 2\n1 2\n", "line 2"),
        (b"", "no vectors"),
        ("a 1\ncittà 2\nperché 3\n".encode("cp1252"), "`encoding`"),
        (pickle.dumps([1]), "pickle"),
    ],
)
def test_bad_vectors_are_refused(tmp_path, content, message):
    (tmp_path / "v.gz").write_bytes(gzip.compress(content))
    with pytest.raises(InputError, match=message):
        import_vectors(tmp_path / "v.gz")


def test_a_first_key_with_a_space_and_an_accent_is_no_binary_vector(tmp_path):
    (tmp_path / "v").write_bytes("3 2\nsan josé 0.5 2\ndog 0.3 0.1\ncat 1 1\n".encode())
    space = import_vectors(tmp_path / "v")
    assert space.words == ["san_josé", "dog", "cat"]
    assert space.vectors[0].tolist() == [0.5, 2]


@pytest.mark.parametrize("first_byte", b"\n\r\t 1")
def test_a_binary_vector_may_start_with_any_byte(tmp_path, first_byte):
    vector = bytes([first_byte]) + b"\x99\x19\x3f" + np.float32(2).tobytes()
    (tmp_path / "v").write_bytes(b"1 2\ncat " + vector)
    assert import_vectors(tmp_path / "v").vectors.tobytes() == vector


def test_evaluation_agrees_with_gensim(tmp_path, run):
    words = sorted({word.lower() for pair in read_rated_pairs("wordsim353") for word in pair[:2]})
    space = random_space(words[:300])
    space.save(tmp_path)
    vectors = KeyedVectors(8)
    vectors.add_vectors(space.words, space.vectors)
    pearson, spearman, unknown = vectors.evaluate_word_pairs(datapath("wordsim353.tsv"))
    result = json.loads(run("space", "evaluate", tmp_path, "wordsim353", "--json").out)
    expected = {"spearman": spearman[0], "pearson": pearson[0], "pairs": 353}
    expected["known_pairs"] = 353 * (1 - unknown / 100)
    assert result["wordsim353"] == pytest.approx(expected, abs=1e-3)
    assert evaluate(space, read_rated_pairs("simlex999")).pairs == 999


@pytest.mark.parametrize(
    "text",
    [
        "# A comment\ncat\tdog\t7.5\nsun\tmoon\t3\n",
        '\ufeffWord 1,Word 2,Human (mean)\r\n"cat",dog,7.5\r\n,,\r\nsun,moon,3',
        "Ratings\n\nw1;w2;score\ncat;dog;7,5\nsun;moon;3\n",
        "cat  dog 7.5\nsun\tmoon 3\n",
        "word1\tword2\tPOS\tSimLex999\tconc\ncat\tdog\tN\t7.5\t1\nsun\tmoon\tN\t3\t2\n",
        "id,score,a,b\n1,7.5,cat,dog\n2,3,sun,moon\n",
        "a,pos1,b,pos2,score\ncat,noun,dog,noun,7.5\nsun,noun,moon,noun,3\n",
        "s\tcat\tdog\t7.5\ns\tsun\tmoon\t3\n",
        "id,word1,word2,raters,score\np1,cat,dog,10,7.5\np2,sun,moon,12,3\n",
        ",a,b,score\n0,cat,dog,7.5\n1,sun,moon,3\n",
    ],
)
def test_rated_pairs_as_they_are_saved(tmp_path, text):
    (tmp_path / "pairs").write_bytes(text.encode())
    assert read_rated_pairs(tmp_path / "pairs") == [("cat", "dog", 7.5), ("sun", "moon", 3)]


@pytest.mark.parametrize("text", ["cat\tdog\t7\nsun\tmoon\n", "a,b,c\ncat,dog,n/a\nsun,moon,3\n"])
def test_a_pair_with_no_rating_is_named(tmp_path, text):
    (tmp_path / "pairs").write_text(text)
    with pytest.raises(InputError, match="line 2"):
        read_rated_pairs(tmp_path / "pairs")


def test_row_numbers_are_not_taken_for_ratings(tmp_path):
    (tmp_path / "pairs").write_text("id,a,b\n1,cat,dog\n2,sun,moon\n")
    with pytest.raises(InputError, match="one of ratings"):
        read_rated_pairs(tmp_path / "pairs")


def test_the_header_option_overrules_the_shape(tmp_path, run):
    random_space(["cat", "dog", "sun", "moon"]).save(tmp_path / "space")
    (tmp_path / "pairs").write_text("cat,dog,7\nsun,moon,3\ncat,sun,1\n")
    command = ("space", "evaluate", tmp_path / "space", tmp_path / "pairs")
    assert "3 of 3 pairs" in run(*command).out
    assert "2 of 2 pairs" in run(*command, "--header").out
