import numpy as np
import pytest
from scipy import sparse

from sensetag.core.parallel import Workers
from sensetag.core.progress import silent
from sensetag.wordspace import random_indexing, window
from sensetag.wordspace.indexing import build_index
from sensetag.wordspace.random_indexing import build_random_space, random_vectors
from sensetag.wordspace.space import Space

ANIMALS = {"cat", "horse", "fur", "tail", "paw", "barks", "feeds"}


def page_rows(index, vocabulary):
    pages = (vocabulary.rows[index.tokens(n, n + 1)] for n in range(index.totals["pages"]))
    return [rows[rows >= 0] for rows in pages]


@pytest.mark.parametrize(
    ("context", "dimensions"), [("pages", 4000), ("categories", 1000), ("window", 27)]
)
def test_words_of_one_topic_are_neighbours(topics, tmp_path, run, context, dimensions):
    assert run("space", "build", topics.folder, "--context", context, "-o", tmp_path).status == 0
    lines = run("space", "neighbours", tmp_path, "Dog", "-n", 5).out.splitlines()
    assert len({line.split("\t")[0] for line in lines} & ANIMALS) >= 4
    space = Space.load(tmp_path)
    assert space.vectors.shape == (27, dimensions)
    assert not space.vectors.flags.writeable
    assert space.provenance["index"] == topics.hash


def test_random_vectors_are_sparse_and_ternary():
    vectors = random_vectors(200, 12, 10, np.random.default_rng(0)).toarray()
    assert (np.sort(vectors) == [-1] * 5 + [0] * 2 + [1] * 5).all()


@pytest.mark.parametrize("weighting", ["tf", "ppmi", "log-ppmi"])
@pytest.mark.parametrize("context", ["pages", "categories"])
def test_a_vector_is_the_weighted_sum_of_its_contexts(topics, context, weighting):
    vocabulary = topics.vocabulary(5, 100)
    counts = np.array([np.bincount(rows, minlength=27) for rows in page_rows(topics, vocabulary)])
    if context == "categories":
        counts = np.array([counts[start::3].sum(axis=0) for start in range(3)])
    expected_counts = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    ppmi = np.log(np.maximum(counts / expected_counts, 1))
    weights = {"tf": counts, "ppmi": ppmi, "log-ppmi": (1 + np.log(counts.clip(1))) * ppmi}
    contexts = random_vectors(len(counts), 40, 10, np.random.default_rng([0, 0]))
    space = build_random_space(topics, context, dimensions=40, weighting=weighting)
    assert space.vectors == pytest.approx(weights[weighting].T @ contexts, abs=1e-4)


def test_a_category_longer_than_a_batch_is_counted_whole(topics, monkeypatch):
    monkeypatch.setattr(random_indexing, "BATCH_TOKENS", 100)
    space = build_random_space(topics, "categories", weighting="tf")
    dog = space.find("dog")
    assert set(np.abs(space.vectors[dog])) == {0, space.counts[dog]}


def pair_counts(index, vocabulary):
    counts = np.zeros((27, 27))
    for rows in page_rows(index, vocabulary):
        for at, row in enumerate(rows):
            np.add.at(counts[row], [*rows[max(at - 5, 0) : at], *rows[at + 1 : at + 6]], 1)
    return counts


@pytest.mark.parametrize(("pairs", "held"), [(1000, 1500), (1000, 10**6), (110, 300)])
def test_pairs_are_counted_within_the_window_and_the_page(
    topics, tmp_path, monkeypatch, pairs, held
):
    monkeypatch.setattr(window, "PAIRS_AT_ONCE", pairs)
    monkeypatch.setattr(window, "BAND_CELLS", 200)
    vocabulary = topics.vocabulary(5, 100)
    counts = window.count_pairs(topics, vocabulary, 5, tmp_path, held, Workers(), silent)
    bands = [counts.read(band) for band in counts.bands]
    assert max(band.nnz for band in bands) <= 200
    assert (sparse.vstack(bands).toarray() == pair_counts(topics, vocabulary)).all()


def test_the_window_space_is_the_svd_of_positive_pmi(topics, tmp_path, monkeypatch):
    monkeypatch.setattr(window, "BAND_CELLS", 200)
    counts = pair_counts(topics, topics.vocabulary(5, 100))
    totals = counts.sum(axis=1)
    ratios = counts / totals[:, None] / (totals**0.75 / (totals**0.75).sum())
    left, values, _ = np.linalg.svd(np.log(np.maximum(ratios, 1)))
    vectors = window.build_window_space(topics, work_folder=tmp_path).vectors
    assert vectors @ vectors.T == pytest.approx(left * values @ left.T, abs=1e-3)
    assert not any(tmp_path.iterdir())


def test_the_svd_matches_the_exact_one_on_any_number_of_threads():
    generator = np.random.default_rng(0)
    matrix = generator.normal(size=(120, 120)) * 0.9 ** np.arange(120)
    exact_left, exact_values, _ = np.linalg.svd(matrix)

    def read(band, transposed):
        return sparse.csr_array((matrix.T if transposed else matrix)[band], dtype=np.float32)

    bands = [slice(0, 50), slice(50, 120)]
    left, values = window.truncated_svd(read, bands, 30, 0, threads=1)
    assert values == pytest.approx(exact_values[:30], rel=1e-3)
    assert np.abs(left[:, :5]) == pytest.approx(np.abs(exact_left[:, :5]), abs=1e-3)
    assert (window.truncated_svd(read, bands, 30, 0, threads=3)[0] == left).all()


def test_the_vocabulary_is_the_commonest_words(topics):
    assert set(topics.vocabulary(1, 3).words) == {"the", "of", "and"}
    assert len(topics.vocabulary(1, 1000).words) == 27 + 60


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["categories"], "has no categories"),
        (["pages", "--min-count", 99], "lower --min-count"),
        (["pages", "--dimensions", 4], "lower --seeds"),
        (["pages", "--window", 2], "--window does not apply"),
        (["window", "--memory", "100MB"], "need `--memory 0.5GB`"),
        (["window", "--memory", "4000"], "such as 4GB"),
        (["window", "--weighting", "tf"], "--weighting does not apply"),
    ],
)
def test_mistakes_get_one_message(tmp_path, run, options, message):
    (tmp_path / "a.txt").write_text("cat dog " * 9)
    index = build_index([tmp_path / "a.txt"], tmp_path / "index")
    result = run("space", "build", index.folder, "-o", tmp_path / "space", "--context", *options)
    assert result.status == 1
    assert message in result.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "index"]
