import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.core.errors import SensetagError
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.comparison.experiment import split_into_folds


@given(st.lists(st.integers(0, 9), max_size=40), st.integers(2, 4))
def test_each_sentence_is_in_one_fold_and_no_document_in_two(documents, count):
    corpus = [Sentence(["a"], document=str(name)) for name in [0, 1, 2, 3, *documents]]
    folds = split_into_folds(corpus, count)
    assert len(folds) == count and all(folds)
    assert sorted(at for fold in folds for at in fold) == list(range(len(corpus)))
    names = [name for fold in folds for name in {corpus[at].document for at in fold}]
    assert len(names) == len(set(names))


def test_files_are_documents_and_one_document_is_cut_into_consecutive_parts():
    assert split_into_folds([Sentence(["a"], source=name) for name in "xyx"], 2) == [[0, 2], [1]]
    assert list(map(list, split_into_folds([Sentence(["a"])] * 5, 2))) == [[0, 1], [2, 3, 4]]


def test_a_document_is_not_cut_to_make_more_folds():
    with pytest.raises(SensetagError, match="2 documents, too few for 3 folds"):
        split_into_folds([Sentence(["a"], document=name) for name in "xxyy"], 3)
