import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.core.errors import SensetagError
from sensetag.corpora.labels import chunks, to_iob2
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.scoring import SpanCounts, score

LABELS = st.sampled_from(["O", "B-noun.act", "I-noun.act", "B-adj.all", "I-adj.all"])
SENTENCES = st.lists(st.lists(st.tuples(LABELS, LABELS), min_size=1, max_size=8), max_size=5)


def score_one(gold, predicted, **options):
    return score([gold.split()], [predicted.split()], **options)


def sides(sentences):
    return ([[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1))


def test_a_span_needs_its_class_and_both_boundaries():
    scores = score_one(
        "B-noun.act I-noun.act O B-verb.body B-adj.all B-noun.time",
        "B-noun.act O O B-verb.body B-adj.all O",
    )
    assert scores.overall == SpanCounts(gold=4, predicted=3, correct=2)
    assert scores.overall.precision == pytest.approx(200 / 3)
    assert scores.overall.recall == 50
    assert scores.overall.f1 == pytest.approx(400 / 7)
    assert scores.nouns_and_verbs == SpanCounts(gold=3, predicted=2, correct=1)
    assert scores.classes["noun.time"].f1 == 0
    assert scores.accuracy == pytest.approx(400 / 6)
    assert scores.class_accuracy == 75


def test_ill_formed_spans_are_read_as_conlleval_does_and_counted():
    scores = score_one("O B-a I-a B-b", "O I-a I-a I-b")
    assert scores.overall.f1 == 100
    assert scores.accuracy == 50
    assert scores.ill_formed == {"gold": 0, "predicted": 2}


def test_bioes_is_not_scored_as_iob2():
    scores = score_one("S-a S-a B-a I-a E-a", "B-a B-a B-a I-a I-a")
    assert scores.overall == SpanCounts(3, 3, 3)
    assert scores.accuracy == 100
    assert scores.schemes == {"gold": "BIOES", "predicted": "IOB2"}
    assert scores.ill_formed == {"gold": 0, "predicted": 0}
    assert score_one("B-a E-a O", "B-a I-a S-b").ill_formed["predicted"] == 1


def test_gold_labels_in_iob1_are_not_ill_formed():
    scores = score_one("I-PER I-PER B-PER O I-LOC", "B-PER I-PER B-PER O B-LOC")
    assert (scores.overall.f1, scores.accuracy) == (100, 100)
    assert scores.ill_formed == {"gold": 0, "predicted": 0}


def test_only_spans_wholly_on_unannotated_tokens_are_ignored():
    scores = score_one("_ _ B-a _ _ B-b", "B-a I-a B-a O B-b I-b")
    assert scores.overall == SpanCounts(gold=2, predicted=2, correct=1)
    assert (scores.ignored_spans, scores.unannotated_tokens, scores.tokens) == (1, 4, 2)
    assert scores.ignored_share == pytest.approx(100 / 3)
    assert (scores.accuracy, scores.class_accuracy) == (50, 100)


def test_dimsum_counts_first_tokens_of_nouns_and_verbs():
    scores = score_one(
        "B-verb.motion I-verb.motion O _ B-noun.act",
        "B-verb.motion O B-adj.all B-noun.act I-noun.act",
        dimsum=True,
    )
    assert scores.overall == SpanCounts(gold=2, predicted=2, correct=1)


@pytest.mark.parametrize("predicted", [[["O"]], [["O", "O"], ["O"]], []])
def test_sides_of_different_lengths_are_refused(predicted):
    with pytest.raises(SensetagError, match="same tokens"):
        score([["O", "O"]], predicted)


@given(SENTENCES)
def test_swapping_the_sides_swaps_precision_and_recall(sentences):
    gold, predicted = sides(sentences)
    forward, backward = score(gold, predicted).overall, score(predicted, gold).overall
    assert (forward.precision, forward.recall) == (backward.recall, backward.precision)
    assert 0 <= forward.f1 <= 100


@given(SENTENCES)
def test_the_scheme_does_not_change_the_spans(sentences):
    def to_bioes(labels):
        labels = to_iob2(labels)
        for start, end, name in chunks(labels):
            labels[end - 1] = f"{'S' if end - start == 1 else 'E'}-{name}"
        return labels

    gold, predicted = sides(sentences)
    converted = score(map(to_bioes, gold), map(to_iob2, predicted))
    assert converted.classes == score(gold, predicted).classes
    assert converted.ill_formed == {"gold": 0, "predicted": 0}


def test_bilou_is_a_scheme_of_its_own():
    scores = score_one("B-PER L-PER O U-LOC U-LOC", "B-PER I-PER O B-ORG B-LOC")
    assert (scores.overall, scores.accuracy) == (SpanCounts(3, 3, 2), 80)
    assert scores.schemes == {"gold": "BILOU", "predicted": "IOB2"}
    assert scores.ill_formed == {"gold": 0, "predicted": 0}


def test_either_of_two_gold_classes_is_right():
    scores = score_one("B-a|b I-a|b B-a|b B-a|b _", "B-b I-b B-a B-c O")
    assert scores.class_accuracy == pytest.approx(200 / 3)
    assert scores.classes == {
        "a": SpanCounts(2, 1, 1),
        "b": SpanCounts(1, 1, 1),
        "c": SpanCounts(0, 1, 0),
    }
    assert score_one("B-a|b", "B-a|b").overall.f1 == 100


def test_macro_f_weighs_each_class_alike():
    scores = score_one("B-a B-a B-a B-b", "B-a B-a B-a B-c")
    assert (scores.overall.f1, scores.macro_f1) == pytest.approx((75, 100 / 3))


def test_other_classes_than_the_chosen_count_as_outside():
    sides = "B-noun.act B-verb.body B-verb.social O", "B-noun.act B-verb.body B-noun.act B-adj.all"
    scores = score_one(*sides, classes="Noun, verb.body")
    assert (scores.overall, scores.left_out) == (SpanCounts(2, 3, 2), SpanCounts(1, 1, 0))
    assert scores.accuracy == 75
    with pytest.raises(SensetagError, match="no span has the class 'nouns'"):
        score_one(*sides, classes=["nouns"])


def test_a_part_of_speech_that_a_corpus_never_labels_does_not_count():
    gold, predicted = ["O", "B-noun.act", "B-verb.body"], ["B-adj.all", "B-noun.act", "B-verb.body"]
    assert score([gold] * 25, [predicted] * 25).overall.f1 == 100
    assert score([gold] * 25, [predicted] * 25, classes="all").overall.f1 == pytest.approx(80)
    # A few sentences may lack adjectives by chance, and one adverb shows that modifiers count.
    assert score([gold], [predicted]).overall.f1 == pytest.approx(80)
    assert not score([gold] * 25 + [["B-adv.all"]], [predicted] * 25 + [["O"]]).confined_to


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        ("gold.tsv", "not one str. Read a file"),
        (["B-a", "O"], "a list of labels for each sentence"),
        ([Sentence(["a", "b"])], "sentence 1 has None"),
        ([["PER", "I-PER"]], "'PER' in sentence 1 of `gold` is not a label"),
        ([[1, 0]], "1 in sentence 1 of `gold` is not a label"),
    ],
)
def test_wrong_use_gets_a_plain_error(gold, message):
    with pytest.raises(SensetagError, match=message):
        score(gold, [["B-a", "O"]])


def test_sentences_are_scored_by_their_labels():
    assert score([Sentence(["a"], labels=["B-a"])], [["B-a"]]).overall.f1 == 100


def test_bare_io_labels_in_lists_score_as_their_iob2():
    gold = [["PER", "PER", "O", "LOC"], ["O"]]
    assert score(gold, [["B-PER", "I-PER", "O", "B-LOC"], ["O"]]).overall.f1 == 100
    assert score(gold, [["PER", "O", "O", "LOC"], ["O"]]).overall.f1 == 50


@pytest.mark.parametrize("labels", [["B_PER", "I_PER"], ["PER-B", "PER-I"], ["b-PER", "O"]])
def test_another_scheme_is_not_taken_for_bare_classes(labels):
    with pytest.raises(SensetagError, match="is not a label"):
        score([labels], [labels])


def test_a_sentence_with_bare_io_labels_has_their_spans():
    sentence = Sentence(["Ann", "Lee", "left", "Rome"], labels=["P", "P", "O", "L"])
    assert [(span.text, span.supersense) for span in sentence.spans] == [
        ("Ann Lee", "P"),
        ("Rome", "L"),
    ]
    assert Sentence(["Rome"], labels=["L"]).labels == ["B-L"]
