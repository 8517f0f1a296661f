import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import sensetag

FIXTURES = Path(__file__).parents[1] / "fixtures/format-1"
WORDS = ["the", "dog", "hens", "slept", "sleep", "in", "New York", "cats", ","]


@pytest.fixture
def frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def made_up_text(seed):
    """Half of its words are new, so that every call adds to what the model remembers."""
    choose = random.Random(seed)
    new = ("".join(choose.choices("aeHlnsT", k=5)) for _ in range(30))
    return " ".join(f"{choose.choice(WORDS)} {word}" for word in new) + "."


@pytest.mark.parametrize("name", ["chunker", "linear", "network", "encoder"])
def test_threads_that_share_a_model_get_what_one_thread_gets(name, monkeypatch, frequent_switches):
    if name == "encoder":
        pytest.importorskip("transformers")
    # So few that the model also forgets its word types while other threads are using them.
    monkeypatch.setattr("sensetag.tagger.features._TYPE_CAPACITY", 300)
    texts = [made_up_text(seed) for seed in range(48)]
    alone, shared = sensetag.load(FIXTURES / name), sensetag.load(FIXTURES / name)
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(shared.tag, texts))
    for text, result in zip(texts, results, strict=True):
        for found, expected in zip(result, alone.tag(text), strict=True):
            assert (found.forms, found.labels) == (expected.forms, expected.labels)
            assert found.confidences == pytest.approx(expected.confidences, abs=1e-4)
