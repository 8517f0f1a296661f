import pickle
import shutil

import pytest

import sensetag
from sensetag.core.errors import SensetagError

spacy = pytest.importorskip("spacy")

TEXT = "The cats sleep in New\nYork.\n\n  Dogs bark."
SPANS = [
    *[("cats", "noun.animal"), ("sleep", "verb.body"), ("New\nYork", "noun.location")],
    *[("Dogs", "noun.animal"), ("bark", "verb.communication")],
]


def pipeline(model, *earlier):
    nlp = spacy.blank("en")
    for name in earlier:
        nlp.add_pipe(name)
    nlp.add_pipe("sensetag", config={"model": str(model)})
    return nlp


def spans_of(doc):
    return [(span.text, span.label_) for span in doc.spans["supersenses"]]


@pytest.mark.parametrize("earlier", [(), ("sentencizer",)])
def test_spans_and_tokens_are_filled_with_or_without_sentences(pet_model, earlier):
    doc = pipeline(pet_model, *earlier)(TEXT)
    assert spans_of(doc) == SPANS
    assert [token._.supersense for token in doc[:4]] == [None, "noun.animal", "verb.body", None]
    assert doc[0]._.supersense_confidence is None
    assert 0 < doc[1]._.supersense_confidence <= 1


def test_invisible_characters_hide_no_word():
    doc = pipeline("en")("The \u200edog\u200b ran \u200b home.")
    assert spans_of(doc)[:2] == [("\u200edog\u200b", "noun.animal"), ("ran", "verb.motion")]


def test_a_span_never_crosses_the_documents_own_sentences(pet_model):
    nlp = pipeline(pet_model)
    doc = spacy.tokens.Doc(nlp.vocab, ["New", "York"], sent_starts=[True, True])
    assert all(len(span) == 1 for span in nlp(doc).spans["supersenses"])


def test_a_word_that_spacy_cuts_up_is_tagged_whole():
    doc = pipeline("en")("She is a well-known actress.")
    assert [token.text for token in doc[3:6]] == ["well", "-", "known"]
    assert ("well-known", "adj.all") in spans_of(doc)


def test_pipe_keeps_the_order_and_takes_empty_texts(pet_model):
    docs = pipeline(pet_model).pipe([TEXT, "", " \n ", "Dogs bark.", TEXT], batch_size=2)
    assert [spans_of(doc) for doc in docs] == [SPANS, [], [], SPANS[3:], SPANS]


def test_tagging_again_replaces_the_spans(pet_model):
    nlp = pipeline(pet_model)
    assert spans_of(nlp(nlp(TEXT))) == SPANS


def test_a_saved_pipeline_carries_its_model(pet_model, tmp_path):
    nlp = pipeline(shutil.copytree(pet_model, tmp_path / "model"))
    nlp.to_disk(tmp_path / "pipeline")
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(tmp_path / "model")
    loaded = spacy.load(tmp_path / "pipeline")
    assert spans_of(loaded(TEXT)) == SPANS
    # This is how a pipeline reaches the processes of `nlp.pipe` on macOS and Windows.
    assert spans_of(pickle.loads(pickle.dumps(loaded))(TEXT)) == SPANS


def test_a_docbin_keeps_spans_and_token_attributes(pet_model):
    doc = pipeline(pet_model)(TEXT)
    stored = spacy.tokens.DocBin(docs=[doc]).to_bytes()
    (read,) = spacy.tokens.DocBin().from_bytes(stored).get_docs(spacy.blank("en").vocab)
    assert spans_of(read) == SPANS
    assert read[1]._.supersense_confidence == doc[1]._.supersense_confidence


def test_merged_documents_keep_their_confidences(pet_model):
    docs = list(pipeline(pet_model).pipe(["Dogs bark.", TEXT]))
    expected = [token._.supersense_confidence for doc in docs for token in doc]
    stored = spacy.tokens.DocBin(docs=docs).to_bytes()
    read = spacy.tokens.DocBin().from_bytes(stored).get_docs(spacy.blank("en").vocab)
    for parts in (docs, list(read)):
        merged = spacy.tokens.Doc.from_docs(parts)
        assert [token._.supersense_confidence for token in merged] == expected


def test_the_model_follows_the_pipelines_language():
    nlp = spacy.blank("it")
    nlp.add_pipe("sensetag")
    assert ("cane", "noun.animal") in spans_of(nlp("Il cane dorme."))
    assert nlp.get_pipe("sensetag").model_name == "it-large"
    component = spacy.blank("nl").add_pipe("sensetag")
    assert (component.model_name, component.language) == ("multi", "nl")
    with pytest.raises(SensetagError, match="language"):
        spacy.blank("xx").add_pipe("sensetag")


def test_a_named_model_is_used_in_any_language(pet_model):
    nlp = spacy.blank("xx")
    nlp.add_pipe("sensetag", config={"model": str(pet_model)})
    assert spans_of(nlp("Dogs bark.")) == SPANS[3:]


def test_a_word_hyphenated_across_lines_is_tagged_whole():
    assert ("hor-\nses", "noun.animal") in spans_of(pipeline("en")("He fed the hor-\nses."))


def test_json_keeps_confidences(pet_model):
    doc = pipeline(pet_model)(TEXT)
    read = spacy.tokens.Doc(spacy.blank("en").vocab).from_json(doc.to_json())
    confidences = [token._.supersense_confidence for token in doc]
    assert any(confidences)
    assert [token._.supersense_confidence for token in read] == confidences


def test_by_default_spans_and_senses_are_those_of_the_large_model():
    text = "The crane flew over the river. It nested by the bank.\n\nThe bank raised its rates."
    nlp = spacy.blank("en")
    nlp.add_pipe("sensetag")
    doc = nlp(text)
    spans = [span for sentence in sensetag.load("en-large").tag(text) for span in sentence.spans]
    expected = [(span.text, span.sense, round(span.confidence, 4)) for span in spans]
    from_json = spacy.tokens.Doc(spacy.blank("en").vocab).from_json(doc.to_json())
    for each in (doc, from_json):
        found = each.spans["supersenses"]
        assert [(x.text, x._.sense, x[0]._.supersense_confidence) for x in found] == expected
    assert (doc[0]._.sense, doc[5]._.sense, doc[4:6]._.sense) == (None, "river.n.01", None)
