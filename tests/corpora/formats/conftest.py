import random

import pytest

WORDS = ["dog", "the", "café", "don't", "1,000", "well,", "so;", '"yes"', "<b>", "&", "#tag", "a|b"]


@pytest.fixture
def save(tmp_path):
    def save(content, name="corpus"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def make_texts():
    """From a seed to a few texts, which are full of the signs that formats use for themselves."""

    def make_texts(seed):
        generator = random.Random(seed)

        def sentence():
            words = generator.choices(WORDS, k=generator.randint(2, 8))
            return f"We saw {' '.join(words)} today."

        def text():
            return generator.choice([" ", "\n", "  "]).join(
                sentence() for _ in range(generator.randint(1, 3))
            )

        return [text() for _ in range(generator.randint(2, 9))]

    return make_texts
