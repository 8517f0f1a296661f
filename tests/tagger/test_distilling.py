import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import sensetag
from sensetag.corpora.lexicons import Entry
from sensetag.corpora.sentence import Sentence
from sensetag.tagger.decoder import Decoder
from sensetag.tagger.features import Features
from sensetag.tagger.features.candidate_classes import CandidateClasses as Rivals
from sensetag.tagger.features.inputs import Inputs
from sensetag.tagger.learners.backpropagation import backpropagate, score_gradient
from sensetag.tagger.learners.network import first_network
from sensetag.tagger.lexicon import Lexicon
from sensetag.tagger.lexicon.glosses import Glosses
from sensetag.tagger.soft_targets import SoftTargets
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
    assert not {"torch", "numba", "sklearn", "scipy", "nltk"} & set(modules)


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
    best = targets.targets(np.arange(3), len(model.decoder.labels)).argmax(axis=1)
    assert targets.sentences[0].forms == ["th", "e", "dog"]
    assert [model.decoder.labels[number] for number in best] == ["B-noun.food"] * 2 + [
        "B-noun.animal"
    ]


def test_backpropagation_agrees_with_finite_differences(corpus):
    random, decoder = np.random.default_rng(0), Decoder(["noun.animal", "noun.food"])
    lexicon = Lexicon.of(
        [
            Entry(word, "n", name, 1.0, synset)
            for word in {form for sentence in corpus[:3] for form in sentence.forms[1::2]}
            for name, synset in (("noun.animal", "02084071-n"), ("noun.food", "07583197-n"))
        ],
        "two senses",
    )
    rivals, senses = Rivals.of(lexicon, Glosses.builtin(), 8)
    features = replace(Features.fit(corpus, ["word"], Inputs(), lexicon), candidate_classes=rivals)
    batch = features.encode(corpus[:3])
    plain_words = np.isin(["", "", *features.values["word"]], ["the", "."])
    network = first_network(features, decoder, plain_words, senses, random)
    places = network.places(batch)
    assert len(places.ambiguous) > 2
    inputs = random.standard_normal(network.inputs(batch.attributes, batch.dense).shape, np.float32)
    inputs *= 0.3
    targets = np.eye(5, dtype=np.float32)[random.integers(0, 3, len(batch.types))]

    def scores():
        messages = network.blank_messages(len(inputs))
        outputs = network.type_layers(inputs, messages[:, :-1]).outputs
        totals, content = outputs[0][batch.types], np.empty_like(targets[places.tokens])
        network.output_layer(outputs, network.token_layers(messages, places).final, places, content)
        totals[places.tokens] = content
        return totals

    of_scores = score_gradient(decoder, scores(), batch.lengths, targets)
    gradients, of_embedded, [(rows, of_rows)] = backpropagate(
        network, decoder, batch, inputs, targets, lambda shape: np.float32(1)
    )
    of_senses = np.zeros_like(senses)
    np.add.at(of_senses, rows[:, 0], of_rows)
    of_senses[0] = 0  # The padding never learns.
    arrays = *network.weights, inputs[:, : of_embedded.shape[1]], senses
    for array, gradient in zip(arrays, (*gradients, of_embedded, of_senses), strict=True):
        step = 1e-3 * gradient / np.linalg.norm(gradient)
        array += step
        above = scores()
        array -= 2 * step
        change = ((above - scores()) * of_scores).sum() / 2
        array += step
        assert change == pytest.approx((gradient * step).sum(), rel=0.03)
