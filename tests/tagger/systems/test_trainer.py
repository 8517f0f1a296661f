"""Fine-tuning, and the trainer under the recipes of the large models."""

from dataclasses import replace

import numpy as np
import pytest

import sensetag
from sensetag import SensetagError, Sentence
from sensetag.core.journal import Journal
from sensetag.tagger.lexicon import synset_numbers

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

from sensetag.tagger.systems.transformer import trainer  # noqa: E402
from sensetag.tagger.systems.transformer.examples import Examples, Noise, Part  # noqa: E402
from sensetag.tagger.systems.transformer.network import Encoder, Network  # noqa: E402

SETTINGS = trainer.Settings(epochs=3, batch_pieces=200, encoder_rate=1e-4, dropout=0)


@pytest.fixture(scope="module")
def english():
    return sensetag.load("en-large")


def fine_tuned(corpus, encoder, **options):
    return sensetag.train(corpus, "encoder", encoder=encoder, fine_tune=True, **options)


def mean_loss(network, examples, loss_of):
    predictions = trainer.predict(network, examples, SETTINGS, Noise())
    return np.mean([loss_of(*each).item() for each in predictions])


@pytest.mark.parametrize("with_lexicon", [False, True])
def test_a_fine_tuned_model_learns_its_corpus_and_is_stored_whole(
    corpus, bert, lexicon, tmp_path, with_lexicon
):
    model = fine_tuned(corpus, bert, lexicon=lexicon if with_lexicon else None, dev=corpus[:9])
    model.save(tmp_path / "model")
    stored = sensetag.load(tmp_path / "model")
    assert sensetag.score(corpus, stored.label(corpus)).overall.f1 > 95
    assert not stored.has_senses
    assert not list((tmp_path / "model").rglob("*.safetensors"))


def test_the_seed_decides_and_the_callers_generator_is_untouched(corpus, bert):
    state = torch.get_rng_state()
    scores = [fine_tuned(corpus, bert, passes=1, seed=seed).scores(corpus) for seed in (0, 0, 1)]
    assert np.array_equal(scores[0], scores[1])
    assert not np.array_equal(scores[0], scores[2])
    assert torch.equal(state, torch.get_rng_state())


def test_a_stopped_run_goes_on_to_the_same_model(corpus, bert, monkeypatch, caplog):
    expected = fine_tuned(corpus, bert, passes=4).scores(corpus)

    def stop(stage, done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "_CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        fine_tuned(corpus, bert, passes=4, progress=stop)
    shares = []
    resumed = fine_tuned(corpus, bert, passes=4, progress=lambda *report: shares.append(report[1]))
    assert shares[0] > 250
    assert np.array_equal(resumed.scores(corpus), expected)


def test_another_kind_of_encoder_is_refused(corpus, tiny_encoder):
    with pytest.raises(SensetagError, match=r"cannot be fine-tuned.*drop `fine_tune`"):
        fine_tuned(corpus, tiny_encoder("t5"))


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert"])
def test_a_network_starts_as_its_pretrained_encoder(corpus, bert, tmp_path, kind):
    import transformers

    tokeniser = transformers.AutoTokenizer.from_pretrained(bert)
    tokeniser.save_pretrained(tmp_path)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokeniser), **sizes)
    body = transformers.AutoModel.from_config(config).eval()
    body.save_pretrained(tmp_path)
    network = Network(Encoder.pretrained(tmp_path), 3, np.zeros(3, int), 1, None).eval().cpu()

    pieces = torch.tensor([[5, 9, 7, 12]])
    states = network.embedding_norm(network.pieces(pieces) + network.positions.weight[:4])
    for layer in network.layers:
        states = layer(states, pieces > 0, network.dropout)
    assert torch.allclose(states, body(pieces).last_hidden_state, atol=1e-5)


def test_the_trainer_reads_the_shipped_weights_as_the_tagger_does(english, corpus):
    sentences = [Sentence(each.forms, document="one") for each in corpus[:25]]
    examples = Examples([Part(sentences, english.features)], english.decoder)
    found = np.zeros((examples.token_count, len(english.decoder.labels)))
    network = Network.of_scorer(english.scorer).cpu()
    for prediction, _, selection in trainer.predict(network, examples, SETTINGS, Noise()):
        found[selection.tokens] = prediction.labels
    exact = replace(english, scorer=replace(english.scorer, in_integers=False), temperature=1)
    expected = torch.tensor(exact.scores(sentences)).log_softmax(dim=1)
    assert found == pytest.approx(expected.numpy(), abs=1e-3)


def test_the_trainer_lowers_their_loss_on_labels_senses_and_a_teachers_labels(english, tmp_path):
    # The lifting machine, which the model does not expect here.
    sentences = [
        Sentence(["The", "crane", "flew", "off"], labels=["-", "B-noun.artifact", "+", "_"])
    ]
    synsets = np.array([-1, *synset_numbers(["03126707-n"]), -1, -1])
    examples = Examples([Part(sentences, english.features, synsets, repeats=4)], english.decoder)

    def losses_before_and_after(network, loss_of):
        before = mean_loss(network, examples, loss_of)
        list(trainer.fit(network, examples, loss_of, SETTINGS, Journal(tmp_path)))
        return before, mean_loss(network, examples, loss_of)

    teacher = Network.of_scorer(english.scorer)
    before, after = losses_before_and_after(teacher, trainer.GoldLoss(examples))
    assert after < before / 2

    student = Network.of_scorer(english.scorer)
    targets = trainer.TeacherLoss.given_by(teacher, examples, SETTINGS)
    before, after = losses_before_and_after(student, targets)
    assert after < before
    scorer = replace(student.to_scorer(english.features), sense_names=english.scorer.sense_names)
    assert replace(english, scorer=scorer).tag(sentences)[0].senses[1] == "crane.n.04"
