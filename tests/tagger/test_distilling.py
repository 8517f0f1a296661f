import json
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import logsumexp

import sensetag
from sensetag.core.errors import SensetagError
from sensetag.corpora.lexicons import Entry
from sensetag.corpora.sentence import Sentence
from sensetag.migrations.network import AllTokenNetwork
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import Features
from sensetag.tagger.features.candidate_classes import CandidateClasses
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.synsets import Glosses
from sensetag.tagger.soft_targets import SoftTargets
from sensetag.tagger.systems.cnn.learning import backpropagate, initial_network, score_gradient
from sensetag.tagger.systems.cnn.network import Network
from sensetag.tagger.training import train


@pytest.fixture(scope="module")
def teacher(corpus, lexicon, tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher") / "model"
    train(corpus, lexicon=lexicon, use=["form"]).save(folder)
    return folder


def test_the_student_imitates_the_teacher_and_needs_no_training_library(
    run, teacher, corpus, tmp_path
):
    (tmp_path / "text.txt").write_text("\n\n".join(" ".join(each.forms) for each in corpus))
    folder = tmp_path / "student"
    assert run("distil", teacher, tmp_path / "text.txt", "-o", folder, "--passes", 60).status == 0
    student = sensetag.load(folder)
    assert student.label([*corpus, Sentence([])]) == [*(each.labels for each in corpus), []]
    alone = np.vstack([student.scores([sentence]) for sentence in corpus[:3]])
    assert student.scores(corpus[:3]) == pytest.approx(alone, abs=1e-4)
    assert "model-labelled" in (folder / "README.md").read_text()
    facts = json.loads(run("info", folder, "--json").out)
    assert facts["teacher"]["hash"] == sensetag.load(teacher).hash

    script = (
        f"import sys, sensetag; sensetag.load({str(folder)!r}).tag('a dog'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"torch", "sklearn", "scipy", "nltk"} & set(modules)


def test_labels_in_the_text_are_ignored_and_reading_stops_at_the_limit(run, teacher, tmp_path):
    (tmp_path / "text.tsv").write_text("the\tB-noun.food\ndog\tO\n\n" * 50)
    options = "--max-tokens", 20, "--passes", 30
    result = run("distil", teacher, tmp_path / "text.tsv", "-o", tmp_path / "student", *options)
    student = sensetag.load(tmp_path / "student")
    assert "stopped after 20 tokens" in result.err
    assert student.provenance["tokens"] == 20
    assert student.label([Sentence(["the", "dog"])]) == [["O", "B-noun.animal"]]


def test_faults_lose_nothing(run, teacher, tmp_path):
    empty, names = tmp_path / "empty.txt", tmp_path / "names.tsv"
    empty.write_text("")
    names.write_text("Ann\tB-PER\nleft\tO\n")
    assert "no text" in run("distil", teacher, empty, "-o", tmp_path / "a").err
    assert (
        "no label B-PER" in run("distil", teacher, names, "--gold", names, "-o", tmp_path / "a").err
    )
    assert "is the teacher" in run("distil", teacher, names, "-o", teacher).err
    assert sorted(tmp_path.iterdir()) == [empty, names]


def test_soft_targets_keep_gold_labels_and_follow_split_words(teacher):
    model = sensetag.load(teacher)
    targets = SoftTargets.given_by(model, [Sentence(["the", "dog"], labels=["B-noun.food", "_"])])
    targets = targets.respelt(lambda form: ["th", "e"] if form == "the" else [form])
    best = targets.probabilities(np.arange(3), len(model.decoder.labels)).argmax(axis=1)
    assert targets.sentences[0].forms == ["th", "e", "dog"]
    assert [model.decoder.labels[number] for number in best] == ["B-noun.food"] * 2 + [
        "B-noun.animal"
    ]


@pytest.mark.parametrize("kind", [Network, AllTokenNetwork])
def test_backpropagation_agrees_with_finite_differences(kind, corpus):
    random = np.random.default_rng(0)
    decoder = Decoder(["noun.animal", "noun.food"])
    lexicon = Lexicon.of(
        [
            Entry(word, "n", name, 1.0, synset)
            for word in {form for sentence in corpus[:3] for form in sentence.forms[1::2]}
            for name, synset in (("noun.animal", "02084071-n"), ("noun.food", "07583197-n"))
        ],
        "two senses",
    )
    candidates, class_vectors = CandidateClasses.of(lexicon, Glosses.builtin(), 8)
    features = Features.fit(corpus, ["word"], Inputs(), lexicon)
    features = replace(features, candidate_classes=candidates)
    batch = features.encode(corpus[:3])
    plain_words = np.isin(["", "", *features.values["word"]], ["the", "."])
    network = kind(**vars(initial_network(features, decoder, plain_words, class_vectors, random)))
    far = 0.1 * random.standard_normal((32 * len(kind.far_window), 64), np.float32)
    network.weights = network.weights._replace(far=far)
    network.embeddings[:] = 0.3 * random.standard_normal(network.embeddings.shape)

    # Any loss will do, and a linear one has no curvature to blur the differences.
    grad_scores = random.standard_normal((len(batch.types), 5), np.float32)

    def loss():
        scores = replace(network).scores(batch).at()
        return np.sum(scores * grad_scores, dtype=np.float64)

    inputs = network.inputs(batch.attributes, batch.dense)
    grads = backpropagate(network, batch, inputs, lambda _: grad_scores, lambda _: np.float32(1))
    assert np.count_nonzero(grads.class_rows) > 4
    grad_embeddings = np.zeros_like(network.embeddings)
    np.add.at(grad_embeddings, batch.attributes[:, 0], grads.embedded)
    grad_class_vectors = np.zeros_like(class_vectors)
    np.add.at(grad_class_vectors, grads.class_rows, grads.class_vectors)

    # Row 0 of the class vectors is padding, which never learns.
    arrays = [*network.weights, network.embeddings, class_vectors[1:]]
    gradients = [*grads.weights, grad_embeddings, grad_class_vectors[1:]]
    for array, gradient in zip(arrays, gradients, strict=True):
        expected = []
        found = []
        for _ in range(9):
            step = 2e-5 * random.standard_normal(array.shape, np.float32)
            array += step
            above = loss()
            array -= 2 * step
            found.append((above - loss()) / 2)
            array += step
            expected.append(np.sum(gradient * step))
        # The median, since a step now and then crosses the kink of a ReLU.
        assert np.median(np.abs(np.subtract(found, expected))) < 0.02 * np.std(found)


def test_the_gradient_of_the_scores_is_that_of_the_two_cross_entropies():
    random = np.random.default_rng(0)
    decoder = Decoder(["a"])
    scores = random.standard_normal((3, 3))
    gold = [1, 2, 0]
    paths = [path for path in product(range(3), repeat=3) if (0, 2) not in pairwise((0, *path))]

    def loss(scores):
        gold_score = scores[range(3), gold].sum()
        crf = logsumexp([scores[range(3), path].sum() for path in paths]) - gold_score
        return (crf + logsumexp(scores, axis=1).sum() - gold_score) / 2

    gradient = score_gradient(decoder, scores, np.array([3]), np.eye(3)[gold])
    for step in 1e-4 * random.standard_normal((5, 3, 3)):
        change = (loss(scores + step) - loss(scores - step)) / 2
        assert change == pytest.approx(np.sum(gradient * step), rel=1e-3)


def test_text_or_gold_in_another_language_than_the_teachers_is_refused():
    words = [
        "Il",
        "cane",
        "non",
        "è",
        "con",
        "noi",
        "sulla",
        "montagna",
        ",",
        "ma",
        "la",
        "gatta",
        "è",
        "nella",
        "casa",
        "del",
        "sindaco",
    ]
    italian = [Sentence(words, labels=["O"] * len(words))]
    teacher = sensetag.load("en")
    with pytest.raises(SensetagError, match="the text is in Italian, and the model tags English"):
        sensetag.distil(teacher, italian)
    with pytest.raises(SensetagError, match="the gold corpus is in Italian"):
        sensetag.distil(teacher, [Sentence(["Dogs", "bark"])], gold=italian)
