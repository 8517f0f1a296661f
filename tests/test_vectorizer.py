import pickle
import shutil

import pandas
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import sensetag
from sensetag import SupersenseVectorizer

TEXTS = ["Dogs sleep, and the dogs bark.", "The cats sleep in New York."] * 3


def test_it_gives_the_rates_of_count_and_zeros_for_a_gap(pet_model):
    texts = pandas.Series([*TEXTS[:2], None, ""], index=list("wxyz"))
    vectorizer = SupersenseVectorizer(pet_model).set_output(transform="pandas")
    table = vectorizer.fit_transform(texts)
    counts = sensetag.count(texts, wide=True, model=pet_model).to_pandas()
    assert table.to_numpy() == pytest.approx(counts.filter(like="thousand").to_numpy(), abs=0.01)
    assert table["noun.animal"].round().to_dict() == {"w": 333, "x": 167, "y": 0, "z": 0}
    assert vectorizer.transform([]).shape == (0, 4)


def test_it_is_cloned_searched_and_pickled_with_all_that_it_needs(pet_model, tmp_path):
    folder = shutil.copytree(pet_model, tmp_path / "model")
    (folder / "own.txt").write_text("cats\tPET\n")
    vectorizer = SupersenseVectorizer(folder, corrections=folder / "own.txt")
    assert clone(vectorizer).get_params() == vectorizer.get_params()
    steps = make_pipeline(make_column_transformer((vectorizer, ["text"])), LogisticRegression())
    grid = {"columntransformer__supersensevectorizer__per_thousand": [True, False]}
    frame = pandas.DataFrame({"text": TEXTS})
    stored = pickle.dumps(GridSearchCV(steps, grid, cv=2).fit(frame, [0, 1] * 3))
    shutil.rmtree(folder)
    search = pickle.loads(stored)
    assert search.predict(frame).tolist() == [0, 1] * 3
    assert search.best_estimator_[0].get_feature_names_out()[-1].endswith("PET")


@pytest.mark.parametrize("model", ["en", None])
def test_a_built_in_model_survives_a_pickle(model):
    vectorizer = SupersenseVectorizer(model).fit(TEXTS)
    assert vectorizer.model_.hash == sensetag.load(model or "en-large").hash
    copy = pickle.loads(pickle.dumps(vectorizer))
    assert (copy.transform(TEXTS) == vectorizer.transform(TEXTS)).all()


@pytest.mark.parametrize("texts", ["One text", [["Dogs", "bark"]], [b"Dogs bark"]])
def test_what_is_no_column_of_texts_is_refused(pet_model, texts):
    with pytest.raises(NotFittedError):
        SupersenseVectorizer(pet_model).transform(TEXTS)
    with pytest.raises(ValueError, match="list of strings"):
        SupersenseVectorizer(pet_model).fit_transform(texts)


@pytest.mark.parametrize(
    "texts", [["", None], [None, "dogs", " "], ["text", "dogs"], ["The dogs bark. " * 100, "dogs"]]
)
def test_each_text_has_its_own_row_however_long_or_empty(pet_model, texts, monkeypatch):
    monkeypatch.setattr("sensetag.core.files.BLOCK_CHARACTERS", 200)
    vectorizer = SupersenseVectorizer(pet_model, per_thousand=False).fit(texts)
    animals = vectorizer.transform(texts)[:, vectorizer.classes_.index("noun.animal")]
    expected = [
        sum(span.supersense == "noun.animal" for each in tagged for span in each.spans)
        for tagged in vectorizer.model_.tag_many(texts)
    ]
    assert animals.tolist() == expected


def test_the_default_model_is_not_trained_on_another_language():
    with pytest.raises(sensetag.SensetagError, match=r"this is German.*`language`$"):
        SupersenseVectorizer().fit_transform(["Der Hund ist nicht mit uns auf dem Berg."] * 3)
