import errno
import io
import json
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import sensetag
from sensetag import SensetagError, Sentence, train
from sensetag.tagger.senses import Target

pytest.importorskip("transformers")
import torch

from sensetag.tagger.systems.frozen import FrozenEncoder
from sensetag.wordspace.pretrained import PretrainedEncoder


def gold(corpus):
    return [each.labels for each in corpus]


def renamed(corpus, old, new):
    return [each.with_labels([x.replace(old, new) for x in each.labels]) for each in corpus]


@pytest.fixture(scope="module")
def model(bert, corpus, lexicon):
    return train(corpus, "encoder", encoder=bert, lexicon=lexicon, use=["form"], passes=30)


@pytest.fixture(scope="module")
def plain_folder(bert, corpus, tmp_path_factory):
    """A model with no lexicon, whose encoder's own folder is gone."""
    folder = tmp_path_factory.mktemp("plain")
    source = shutil.copytree(bert, folder / "source")
    train(corpus, "encoder", encoder=source, use=["form"], passes=30).save(folder / "model")
    shutil.rmtree(source)
    return folder / "model"


def test_it_learns_with_a_lexicon_and_reopens_as_it_was(model, corpus, tmp_path):
    assert model.scorer.kind == "frozen-encoder"
    assert model.label(corpus) == gold(corpus)
    model.save(tmp_path / "model")
    reopened = sensetag.load(tmp_path / "model")
    assert reopened.scorer.can_score_senses
    # Its spans have no sense, so tables get no such column and synsets are no corrections.
    assert not reopened.has_senses
    assert np.allclose(reopened.scores(corpus), model.scores(corpus), atol=1e-4)
    assert not {".bin", ".pt", ".pkl", ".py"} & {path.suffix for path in tmp_path.rglob("*")}


def test_without_a_lexicon_it_learns_classes_but_no_senses(plain_folder, corpus):
    model = sensetag.load(plain_folder)
    assert model.label(corpus) == gold(corpus)
    with pytest.raises(SensetagError, match="no senses"):
        model.sense_scores(corpus, [])


def test_it_learns_classes_that_its_lexicon_lacks(bert, corpus, lexicon):
    own = renamed(renamed(corpus, "noun.", "N/"), "verb.", "V/")
    model = train(own, "encoder", encoder=bert, lexicon=lexicon, passes=30)
    assert model.label(own) == gold(own)


def test_the_command_takes_the_encoder_of_a_stored_model(run, corpus_file, plain_folder, tmp_path):
    command = "train", corpus_file, "--system", "encoder", "--encoder", plain_folder, "--passes", 1
    result = run(*command, "-o", tmp_path / "model")
    assert (result.status, "%|" in result.err) == (0, False)
    assert json.loads(run("info", tmp_path / "model", "--json").out)["scorer"] == "frozen-encoder"


def test_the_seed_decides_the_model_and_the_callers_generator_is_left_alone(bert, corpus):
    state = torch.get_rng_state()
    first, again, other = (
        train(corpus, "encoder", encoder=bert, passes=1, seed=seed).scores(corpus)
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)
    assert torch.equal(torch.get_rng_state(), state)


def test_a_student_gets_word_vectors_from_the_teachers_pieces(model, corpus):
    student = sensetag.distil(model, corpus, passes=40)
    assert student.label(corpus) == gold(corpus)
    dog, unknown = student.features.vectors.of(["dog", "zorblax"])
    assert (np.linalg.norm(dog), np.linalg.norm(unknown)) == pytest.approx((1, 0), abs=0.05)


def test_without_the_extra_the_error_names_the_install_command(
    run, corpus_file, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "sensetag.tagger.systems.frozen")
    result = run("train", corpus_file, "--system", "encoder", "-o", tmp_path / "model")
    assert result.status == 1
    assert 'pip install ".[encoder]"' in result.err


def test_what_is_cached_does_not_change_the_batches(corpus, bert, monkeypatch, tmp_path):
    """In integers, padding can change a label, so each batch must be what it is with no cache."""
    monkeypatch.setenv("SENSETAG_CACHE", str(tmp_path))
    model = train(corpus, "encoder", encoder=bert, use=["form"], passes=1)
    model.save(tmp_path / "model")
    batches = []
    vectors = FrozenEncoder.vectors

    def noted_vectors(encoder, sentences):
        batches.append(len(sentences))
        return vectors(encoder, sentences)

    monkeypatch.setattr(FrozenEncoder, "vectors", noted_vectors)
    for numbers in ([0], [0, 1, 1], [0, 1, 1]):
        list(model.annotate_blocks([[Sentence(corpus[number].forms) for number in numbers]]))
    assert batches == [1, 3]


def test_a_model_with_no_encoder_in_it_is_sent_to_init(corpus):
    with pytest.raises(SensetagError, match=r"en holds no encoder.*`init`"):
        train(corpus, "encoder", encoder="en")


def test_sense_scores_are_log_probabilities_that_follow_the_tag_counts(model, corpus, lexicon):
    numbers = np.unique(lexicon.sense_synsets)
    nouns = [f"{number // 4:08}-n" for number in numbers[numbers % 4 == 0][:3]]
    targets = [
        Target(5, range(1, 2), nouns, [1e6, 1, 1]),
        Target(2, range(1, 2), nouns[:1], [1]),
        Target(5, range(1, 2), nouns, [1, 1, 1e6]),
    ]
    scores = model.sense_scores(corpus, targets)
    assert [np.exp(each).sum() for each in scores] == pytest.approx([1, 1, 1], abs=1e-5)
    assert [each.argmax() for each in scores] == [0, 0, 2]
    assert np.allclose(model.sense_scores(corpus, targets[2:])[0], scores[2], atol=1e-2)
    assert model.sense_scores(corpus, []) == []


def test_long_and_empty_sentences_keep_their_places(model, corpus):
    long = Sentence([form for each in corpus for form in each.forms])
    found = model.label([Sentence([]), long, Sentence([]), corpus[0]])
    assert found == [[], [label for each in corpus for label in each.labels], [], corpus[0].labels]
    assert (model.label([Sentence([])]), model.label([]), model.tag(" ")) == ([[]], [], [])


def test_an_odd_token_gets_one_label(model):
    odd = ["\u200b", "x" * 500, "</s>", "<pad>", "😀", "New York", "\x00", "中文", "cheese"]
    (sentence,) = model.tag([Sentence(odd)])
    assert len(sentence.labels) == len(odd)
    assert np.isfinite(sentence.confidences).all()
    assert sentence.labels[-1] == "B-noun.food"


def test_integer_kernels_come_close_to_float32(bert, corpus, monkeypatch):
    texts, encoder = [each.forms for each in corpus], FrozenEncoder(bert)
    if not PretrainedEncoder(bert).quantise():
        pytest.skip("this processor has no integer kernels")
    rounded = encoder.vectors(texts)
    monkeypatch.setattr(PretrainedEncoder, "quantise", lambda encoder: False)
    exact = FrozenEncoder(bert).vectors(texts)
    errors = (rounded - exact).norm(dim=1) / exact.norm(dim=1)
    assert 0 < errors.max() < 0.01


def test_threads_that_share_a_new_model_get_what_one_thread_gets(plain_folder, corpus):
    alone, shared = sensetag.load(plain_folder), sensetag.load(plain_folder)
    parts = [corpus[start : start + 3] for start in range(0, len(corpus), 3)]
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(shared.scores, parts))
    assert np.allclose(np.vstack(results), np.vstack(list(map(alone.scores, parts))), atol=1e-4)


def test_a_model_in_use_can_go_to_another_process(plain_folder, corpus):
    model = sensetag.load(plain_folder)
    scores = model.scores(corpus)
    assert np.allclose(pickle.loads(pickle.dumps(model)).scores(corpus), scores)


@pytest.mark.parametrize(("kind", "space"), [("modernbert", "Ġ"), ("t5", "▁")])
def test_other_architectures_read_words_as_in_running_text(kind, space, tiny_encoder, corpus):
    folder = tiny_encoder(kind)
    encoder = PretrainedEncoder(folder)
    (words,) = encoder.split_sentences([["jury", "praised", "."]])
    found = list(map(encoder.tokeniser.convert_ids_to_tokens, words))
    assert found[:2] == [[f"{space}jury"], [f"{space}praised"]]
    assert "".join(found[2]).lstrip("▁") == "."
    assert train(corpus, "encoder", encoder=folder, passes=30).label(corpus) == gold(corpus)


def test_it_goes_on_to_a_new_class_and_keeps_the_others(model, corpus):
    before, dairy = model.scores(corpus), renamed(corpus, "noun.food", "DAIRY")
    committee = replace(model, scorer=replace(model.scorer, heads=2 * model.scorer.heads))
    adapted = train([each for each in dairy if "cheese" in each.forms], init=committee, passes=60)
    assert (adapted.scorer.can_score_senses, len(adapted.scorer.heads)) == (True, 2)
    assert adapted.label(corpus) == gold(dairy)
    assert np.array_equal(model.scores(corpus), before)


def test_a_disk_too_small_for_the_vectors_is_a_clear_error(bert, corpus, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tempfile.TemporaryFile", lambda dir: Full())
    with pytest.raises(SensetagError, match=r"No space left.*SENSETAG_CACHE"):
        train(corpus, "encoder", encoder=bert)
