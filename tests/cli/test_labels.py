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
