import json

from sensetag.corpora.labels import SUPERSENSES


def test_every_supersense_is_explained(run):
    entries = json.loads(run("labels", "--json").out)
    assert sorted(entries) == sorted(SUPERSENSES)
    assert all(entry["meaning"] and len(entry["examples"]) == 3 for entry in entries.values())
    assert len(run("labels").out.splitlines()) == 2 + 45


def test_part_of_a_name_picks_classes(run):
    assert list(json.loads(run("labels", "Body", "--json").out)) == ["noun.body", "verb.body"]
    assert "`sensetag labels` lists all" in run("labels", "noun.cheese").err


def test_a_word_gives_its_synsets(run, mini_wordnet):
    assert json.loads(run("labels", "Mouse", "--json").out)["mouse.n.02"] == {
        "supersense": "noun.artifact",
        "hypernyms": ["device.n.01"],
        "below": 0,
        "definition": "a device that moves a pointer on a computer screen",
    }
    assert "dictionary form" in run("labels", "mice").err


def test_a_word_that_names_a_class_has_synsets_too(run, mini_wordnet):
    command = run("labels", "animal").err.partition(": sensetag ")[2].split()
    row = run(*command).out.splitlines()[2]
    assert row.replace(" ", "").startswith("|animal.n.01|noun.Tops|entity.n.01|4|")


def test_a_synset_gives_those_above_it(run, mini_wordnet):
    listed = json.loads(run("labels", "puppy.n.1", "--json").out)
    assert list(listed) == ["puppy.n.01", "dog.n.01", "animal.n.01", "entity.n.01"]
