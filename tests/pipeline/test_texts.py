import pandas
import pytest

from sensetag import count, load
from sensetag.core.errors import SensetagError
from sensetag.corpora.tagged import Rendering
from sensetag.pipeline.options import RunOptions
from sensetag.pipeline.pipeline import Pipeline
from sensetag.pipeline.texts import Texts

FRAME = pandas.DataFrame({"by": ["Ann", "Bob"], "said": ["Dogs bark.", "The cats sleep."]}, [7, 9])
FORMS = [["Dogs", "bark", "."], ["The", "cats", "sleep", "."]]


@pytest.fixture
def pieces(pet_model):
    def pieces(texts, rendering, **options):
        with Pipeline(RunOptions.from_keywords(model=pet_model, **options)) as pipeline:
            return [item for piece in Texts(pipeline, texts).pieces(rendering) for item in piece]

    return pieces


@pytest.mark.parametrize("text_column", [None, "said", 2, "2"])
@pytest.mark.parametrize("orient", [None, "dict", "list", "records", "series"])
def test_any_form_of_a_table_gives_its_texts(pieces, orient, text_column):
    table = FRAME.to_dict(orient) if orient else FRAME
    sentences = pieces(table, Rendering(list), text_column=text_column)
    assert [list(sentence.forms) for sentence in sentences] == FORMS
    assert [sentence.metadata for sentence in sentences] == [{"by": "Ann"}, {"by": "Bob"}]


def test_documents_that_are_not_selected_have_no_sentences(pieces):
    rendering = Rendering(
        lambda block: [len(document.sentences) for document in block.documents],
        select=lambda document: document.metadata["by"] == "Bob",
    )
    assert pieces(FRAME, rendering) == [0, 1]


def test_progress_ends_at_its_total(pieces, tmp_path):
    (tmp_path / "a.html").write_text("<html><p>Dogs bark.</p></html>")
    (tmp_path / "b.txt").write_text("The cats sleep.")
    calls = []
    pieces(tmp_path, Rendering(list), progress=lambda *call: calls.append(call))
    _, done, total = calls[-1]
    assert done == total < 30


def test_mistakes_in_a_call_are_named(pieces):
    with pytest.raises(SensetagError, match="Give texts themselves as"):
        pieces(["Dogs bark."], Rendering(list))
    with pytest.raises(TypeError, match="'colour'"):
        pieces(FRAME, Rendering(list), colour="red")


def test_blocks_do_not_pile_up_behind_a_rare_selected_row(monkeypatch):
    monkeypatch.setattr("sensetag.core.files.BLOCK_CHARACTERS", 100)
    monkeypatch.setattr("sensetag.pipeline.pipeline._MAX_SELECTING_CHARACTERS", 100)
    seen = []

    def select(document):
        seen.append(document)
        return document.metadata["by"] == "Ann"

    table = {"by": ["Ann", *["Bob"] * 198, "Ann"], "text": ["The dogs bark."] * 200}
    with Pipeline(RunOptions(model="en-large")) as pipeline:
        pieces = Texts(pipeline, table).pieces(Rendering(list, select=select))
        sentences = next(pieces)
        assert len(seen) < 20
        sentences += [sentence for piece in pieces for sentence in piece]
    assert [sentence.labels[1] for sentence in sentences] == ["B-noun.animal"] * 2


@pytest.mark.parametrize("jobs", [0, -1, "2", 1.5])
def test_jobs_must_be_a_number_of_cores(jobs):
    with pytest.raises(SensetagError, match="`jobs` is a number of cores, or None for all"):
        RunOptions(jobs=jobs)


def test_a_loaded_model_of_another_language_is_refused():
    model = load("en")
    assert Pipeline(RunOptions(model=model, language="eng")).model is model
    with pytest.raises(SensetagError, match="tags the language en, and not it"):
        count({"text": ["Il cane dorme."]}, model=model, language="it")
