import ctypes
import pickle
from dataclasses import replace

import numpy as np
import pytest

import sensetag
from sensetag.core.errors import SensetagError
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.features.attributes import WordTypes, recognise_tagset
from sensetag.tagger.systems import TRAINABLE
from sensetag.tagger.training import train
from sensetag.wordspace.space import Space

LEARNERS = ["closed-chunker", "open-chunker", "open-svm", "linear"]


@pytest.fixture
def trained(corpus, lexicon, space):
    def trained(system, sentences=corpus, **options):
        needs = TRAINABLE[system]
        options.setdefault("lexicon", lexicon if needs.lexicon == "required" else None)
        options.setdefault("space", space if system == "open-svm" else None)
        return train(sentences, system, **options)

    return trained


def gold(sentences):
    return [sentence.labels for sentence in sentences]


@pytest.mark.parametrize("system", ["first-sense", *LEARNERS])
def test_every_system_learns_the_corpus_and_is_the_same_when_reopened(
    system, trained, corpus, tmp_path
):
    model = trained(system)
    model.save(tmp_path / "model")
    reopened = sensetag.load(tmp_path / "model")
    assert model.label(corpus) == gold(corpus)
    assert np.array_equal(reopened.scores(corpus), model.scores(corpus))
    is_closed = system in ("closed-chunker", "linear")
    assert reopened.provenance["track"] == ("closed" if is_closed else "open")


@pytest.mark.parametrize("system", LEARNERS)
def test_a_seed_decides_the_model(system, trained, corpus):
    first, again, other = (
        trained(system, seed=seed, passes=2, sentences=corpus * 5).scores(corpus)
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("system", LEARNERS)
def test_unannotated_words_are_not_learnt_as_outside(system, trained, corpus):
    def verbs_only(sentence):
        return replace(
            sentence, labels=["_" if "noun" in each else each for each in sentence.labels]
        )

    model = trained(system, corpus + [verbs_only(sentence) for sentence in corpus * 2])
    assert model.label(corpus) == gold(corpus)


@pytest.mark.parametrize(
    ("system", "components"), [("linear", 100), ("open-svm", 4), ("open-svm", None)]
)
def test_a_space_tags_words_that_the_corpus_lacks(system, components, trained, tmp_path):
    words = [f"word{number}" for number in range(100, 200)]
    kinds = np.random.default_rng(0).integers(0, 2, len(words))
    space = Space(words, np.eye(8, dtype=np.float32)[kinds])
    corpus = [
        Sentence(["the", "dog", word], labels=["O", "O", f"B-{kind}"])
        for word, kind in zip(words, kinds, strict=True)
    ]
    model = trained(system, corpus[:90], space=space, components=components)
    model.save(tmp_path / "model")
    assert sensetag.load(tmp_path / "model").label(corpus[90:]) == gold(corpus[90:])


def test_a_lexicon_tags_words_that_the_corpus_lacks(trained, lexicon):
    (sentence,) = trained("linear", lexicon=lexicon, use=["form"]).tag("the mice saw a physicist.")
    assert [span.supersense for span in sentence.spans][::2] == ["noun.animal", "noun.person"]


@pytest.mark.parametrize("labels", ["B-PER E-PER O S-LOC", "B-PER L-PER O U-LOC"])
def test_any_label_set_in_any_scheme_is_learnt(labels):
    corpus = [Sentence(["Ann", "Lee", "left", "Rome"], labels=labels.split())]
    assert train(corpus).label(corpus) == [["B-PER", "I-PER", "O", "B-LOC"]]


def test_alternatives_are_no_class_of_their_own():
    labels = ["B-a", "B-b", "B-a|b", "B-noun.act|noun.food", "B-case|plural", "O"]
    model = train([Sentence(list("uvwxyz"), labels=labels)], passes=1)
    assert model.classes == ("a", "b", "case|plural", "noun.act", "noun.food")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_weights_that_stop_being_finite_give_no_model(corpus, monkeypatch):
    monkeypatch.setattr("sensetag.tagger.systems.linear._RATE", np.inf)
    with pytest.raises(SensetagError, match="no longer finite"):
        train(corpus, passes=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sentences": "train.tsv"}, "not one str. Read a file"),
        ({"sentences": [["The", "dog"]]}, "this holds a list"),
        ({"sentences": [Sentence(["A", "B"], labels=["PER", "I-PER"])]}, "'PER' is not a label"),
        ({"dev": Sentence(["Ann"], labels=["B-PER"])}, "`dev` takes .* Put it in a list"),
        ({"lexicon": {"dog": "noun.animal"}}, "`lexicon` takes a Lexicon"),
        ({"space": [[0.5]]}, "`space` takes a Space"),
        ({"passes": 0}, "`passes` takes a whole number from 1 up"),
        ({"seed": 0.5}, "`seed` takes a whole number"),
        ({"without": [1]}, "`without` is for the paper's systems"),
        ({"without": [4], "system": "closed-chunker"}, "which are 1-3"),
        ({"without": 1, "system": "closed-chunker"}, "takes a list"),
    ],
)
def test_wrong_use_gets_a_plain_error(arguments, message, corpus):
    with pytest.raises(SensetagError, match=message):
        train(**{"sentences": corpus, **arguments})


def test_resources_and_columns_may_be_named_as_on_the_command_line(corpus, mini_wordnet):
    model = train(corpus, lexicon="wordnet", use="form,pos", passes=1)
    assert (model.features.lexicon.name, model.columns) == ("wordnet", ("form", "pos"))


def test_a_feature_that_is_left_out_has_no_weights(trained):
    model = trained("open-svm", without=[1, 3, 8])
    assert model.features.names == ["lemma", "sense", "pos_initial", "capital", "conjugation"]
    assert model.features.vectors is None


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["B-x", "_"], "has no O"), (["O", "O"], "no labelled span"), (None, "needs a label")],
)
def test_a_corpus_that_cannot_teach_is_refused(labels, message):
    with pytest.raises(SensetagError, match=message):
        train([Sentence(["a", "b"], labels=labels)])


def test_input_without_the_models_columns_or_tag_set_is_refused(trained):
    model = trained("linear", passes=1)
    with pytest.raises(SensetagError, match=r'no lemmas.*use="form"'):
        model.tag("the dog saw a jury.")
    universal = Sentence(["the", "dog"], ["the", "dog"], ["DET", "NOUN"])
    with pytest.raises(
        SensetagError, match="trained on Penn PoS tags, and this input has Universal"
    ):
        model.tag([universal])
    assert model.label([replace(universal, xpos=["DT", "NN"])]) == [["O", "B-noun.animal"]]


@pytest.mark.parametrize(
    ("tags", "name"),
    [
        ("DT NN VBD .", "Penn"),
        ("DET NOUN VERB PUNCT", "Universal"),
        ("RD S Vip3s FS", "Tanl"),
        ("ART NOM", "other"),
    ],
)
def test_pos_tag_sets_are_recognised(tags, name):
    assert recognise_tagset(tags.split()) == name


def test_only_verbs_have_a_conjugation():
    lemmas = ["amare", "porre", "pentirsi", "mare"]
    words = WordTypes({"form": lemmas, "lemma": lemmas, "pos": ["V", "V", "V", "S"]}, "Tanl", None)
    assert words.conjugations() == ["are", "ere", "ire", ""]


def test_gold_labels_and_neighbouring_sentences_do_not_change_the_result(trained, corpus):
    model = trained("linear", passes=1)
    blind = [replace(sentence, labels=None) for sentence in corpus[:5]]
    alone = np.vstack([model.scores([sentence]) for sentence in blind])
    assert model.scores(corpus[:5]) == pytest.approx(alone, abs=1e-5)
    assert model.tag("") == []


def test_a_model_can_be_sent_to_another_process(trained, lexicon, corpus):
    model = trained("linear", lexicon=lexicon, passes=1)
    assert pickle.loads(pickle.dumps(model)).label(corpus) == model.label(corpus)


def test_calibration_lowers_confidence_where_the_dev_corpus_disagrees(trained, corpus):
    noisy = [replace(each, labels=["O"] * len(each)) for each in corpus[:10]] + corpus[10:]
    plain, calibrated = trained("linear"), trained("linear", dev=noisy)
    assert (
        calibrated.tag(corpus)[0].spans[0].confidence
        < 0.9
        < plain.tag(corpus)[0].spans[0].confidence
    )


def test_forgetting_the_remembered_units_changes_nothing(trained, lexicon, corpus, monkeypatch):
    model = trained("linear", lexicon=lexicon, passes=1)
    expected = model.scores(corpus)
    monkeypatch.setattr("sensetag.tagger.features._TYPE_CAPACITY", 7)
    model = pickle.loads(pickle.dumps(model))
    found = np.vstack([model.scores([sentence]) for sentence in corpus])
    assert found == pytest.approx(expected, abs=1e-5)


def test_the_svm_trains_without_a_space(trained, corpus):
    model = trained("open-svm", space=None)
    assert model.label(corpus) == gold(corpus)
    assert model.features.vectors is None
    assert "space" not in model.provenance


@pytest.mark.parametrize("system", LEARNERS)
def test_training_leaves_the_c_librarys_generator_alone(system, trained):
    libc = ctypes.CDLL(None)
    libc.srand(7)
    expected = libc.rand()
    libc.srand(7)
    trained(system, passes=1)
    assert libc.rand() == expected


ITALIAN = "Il cane non è con il gatto , che dorme nella casa della nonna per sempre ."


def test_a_resource_in_another_language_is_refused_and_the_right_one_named(lexicon, corpus):
    words = ITALIAN.split()
    italian = [Sentence(words, labels=["O", "B-noun.animal"] + ["O"] * (len(words) - 2))]
    with pytest.raises(
        SensetagError, match=r'in Italian.*in English: give `lexicon="wordnet:ita"`'
    ):
        train(italian, lexicon=lexicon)
    with pytest.raises(SensetagError, match=r"space is in English.*from text in Italian"):
        train(italian, space="en-window")
    with pytest.raises(SensetagError, match='give `lexicon="wordnet:spa"`'):
        train(corpus, lexicon=lexicon, language="Spanish")
    with pytest.raises(SensetagError, match='give `lexicon="wordnet"`'):
        train(corpus, lexicon=replace(lexicon, language="it"), language="en")
    with pytest.raises(SensetagError, match='give `lexicon="wordnet:ita"`'):
        sensetag.distil(train(italian), italian, lexicon=lexicon)


def test_header_reaches_lexicons_and_gazetteers(corpus, tmp_path):
    lexicon = tmp_path / "lexicon.tsv"
    lexicon.write_text("parola\tcategoria\tclasse\ndog\tn\tnoun.animal\n")
    assert train(corpus, lexicon=lexicon, header=True, passes=1).features.lexicon.lemmas == ["dog"]
    with pytest.raises(SensetagError, match="line 1: expected"):
        train(corpus, lexicon=lexicon, header=False)
    names = tmp_path / "names.txt"
    names.write_text("mayor\nNew York\n")
    for header, entries in [(True, {"new york"}), (False, {"mayor", "new york"})]:
        model = train(corpus, gazetteers=[names], header=header, passes=1)
        assert set(model.features.inputs.gazetteers[0].entries) == entries


def test_sentences_with_bare_io_labels_train():
    sentence = Sentence(["Ann", "Lee", "left", "Rome"], labels=["PER", "PER", "O", "LOC"])
    model = train([sentence] * 10)
    assert model.label([sentence]) == [["B-PER", "I-PER", "O", "B-LOC"]]
