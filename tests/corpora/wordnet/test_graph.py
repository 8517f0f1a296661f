import shutil

import pytest
from nltk.corpus.reader import WordNetCorpusReader

from sensetag.core.errors import SensetagError
from sensetag.corpora.wordnet.graph import WordNet


@pytest.fixture(scope="module")
def wordnet(mini_wordnet):
    return WordNet.open()


def synset(wordnet, name):
    return wordnet.synset_of_sense[wordnet.find_sense(name)]


def neighbours(wordnet, graph, name):
    return {wordnet.synonyms(other)[0] for other in graph[[synset(wordnet, name)]].indices}


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("bank#n#2", "bank%1:17:00::"),
        ("Hot dog#N#1", "hot_dog%1:13:00::"),
        ("huge#s#1", "huge%5:00:00:big:00"),
        ("huge%5:00:00:big:00", "huge%5:00:00:big:00"),
    ],
)
def test_senses_are_found_by_key_or_number(wordnet, name, key):
    assert wordnet.key(wordnet.find_sense(name)) == key


@pytest.mark.parametrize("name", ["bank#n#3", "bank#n#0", "bank%1:99:00::"])
def test_an_unknown_sense_lists_the_known_ones(wordnet, name):
    with pytest.raises(SensetagError, match="'bank' has bank%1:14:00::, bank%1:17:00::"):
        wordnet.find_sense(name)


def test_relations_go_both_ways_and_leave_out_antonyms(wordnet):
    assert neighbours(wordnet, wordnet.related, "dog#n#1") == {"animal", "puppy", "bark"}
    assert neighbours(wordnet, wordnet.related, "big#a#1") == {"huge"}
    assert neighbours(wordnet, wordnet.related, "city#n#1") == {"place", "New York", "civic"}


def test_instances_and_satellites_have_hypernyms(wordnet):
    assert neighbours(wordnet, wordnet.hypernyms, "new_york#n#1") == {"city"}
    assert neighbours(wordnet, wordnet.hypernyms, "huge#a#1") == {"big"}
    assert neighbours(wordnet, wordnet.hypernyms, "big#a#1") == set()


def test_a_gloss_counts_synonyms_and_examples(wordnet):
    dog = synset(wordnet, "dog#n#1")
    row = wordnet.glosses[[dog]]
    counts = {wordnet.gloss_words[at]: n for at, n in zip(row.indices, row.data, strict=True)}
    assert counts == {"dog": 2, "hound": 1, "pet": 1, "animal": 1, "barks": 1, "barked": 1}
    assert wordnet.definition(dog) == "a pet animal that barks"


@pytest.mark.parametrize("name", ["manifest.json", "keys.npy", "lists.json.gz"])
def test_a_damaged_cache_is_rebuilt_once(mini_wordnet, tmp_path, monkeypatch, name):
    monkeypatch.setenv("SENSETAG_CACHE", str(tmp_path))
    size = len(WordNet.open())
    (path,) = tmp_path.rglob(name)
    whole = path.read_bytes()
    path.write_bytes(whole[:-9] + bytes(9))
    assert len(WordNet.open()) == size
    assert path.read_bytes() == whole
    written = path.stat().st_mtime_ns
    WordNet.open()
    assert path.stat().st_mtime_ns == written


def test_it_works_without_a_cache(mini_wordnet, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SENSETAG_CACHE", str(tmp_path / "file"))
    assert len(WordNet.open().senses("bank")) == 2


def test_a_damaged_wordnet_is_named(mini_wordnet, tmp_path, monkeypatch):
    shutil.copytree(mini_wordnet, tmp_path / "data")
    (tmp_path / "data/corpora/wordnet/data.noun").write_text("cut off")
    monkeypatch.setattr("nltk.data.path", [str(tmp_path / "data")])
    monkeypatch.setenv("SENSETAG_CACHE", str(tmp_path))
    with pytest.raises(SensetagError, match="is damaged"):
        WordNet.open()


def names(wordnet, synsets):
    return [wordnet.name(synset) for synset in synsets]


@pytest.mark.filterwarnings("ignore:The multilingual functions")
def test_synsets_have_the_names_that_nltk_gives_them(wordnet, mini_wordnet):
    reader = WordNetCorpusReader(str(mini_wordnet / "corpora/wordnet"), None)
    expected = {each.name(): each.definition() for each in reader.all_synsets()}
    assert {wordnet.name(row): wordnet.definition(row) for row in range(len(wordnet))} == expected
    assert all(wordnet.name(wordnet.find_synset(name)) == name for name in expected)


@pytest.mark.parametrize(
    ("typed", "name"),
    [("huge.a.01", "huge.s.01"), ("Hound.N.1", "dog.n.01"), ("new york.n.01", "new_york.n.01")],
)
def test_a_synset_is_found_by_any_of_its_words(wordnet, typed, name):
    assert wordnet.name(wordnet.find_synset(typed)) == name


def test_an_unknown_synset_lists_those_of_its_word(wordnet):
    with pytest.raises(SensetagError, match=r"'bank' has bank\.n\.01, bank\.n\.02$"):
        wordnet.find_synset("bank.n.03")
    with pytest.raises(SensetagError, match="no name of a synset"):
        wordnet.find_synset("bank")


def test_a_word_lists_its_synsets(wordnet):
    assert names(wordnet, wordnet.synsets("Dog")) == ["dog.n.01", "hot_dog.n.01", "chase.v.01"]
    assert wordnet.synsets("zebra") == []


def test_descendants_include_the_synset_and_instances(wordnet):
    below = names(wordnet, wordnet.descendants(wordnet.find_synset("place.n.01")))
    assert below == ["place.n.01", "bank.n.02", "river.n.01", "city.n.01", "new_york.n.01"]
