"""A run over many files holds on to none that it is done with."""

import gc
import tracemalloc

import pytest

import sensetag


@pytest.fixture
def without_collector():
    # The command line seldom collects.
    gc.disable()
    yield
    gc.enable()


def peak_megabytes(folder, model, faults):
    tracemalloc.start()
    try:
        sensetag.tag_files(folder, folder.parent / "out.tsv", model=model, skip=faults.append)
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def growth(tmp_path, model, name, data, faults):
    """The further memory that 20 copies of a file take, against 4."""
    (folder := tmp_path / "texts").mkdir()
    peaks = []
    for count in (4, 4, 20):
        for number in range(count):
            (folder / f"{number}{name}").write_bytes(data)
        peaks.append(peak_megabytes(folder, model, faults))
    return peaks[2] - peaks[1]


def test_faulty_files_are_let_go(tmp_path, pet_model, without_collector):
    faults, page = [], b"<html><p>" + b"Dogs bark. " * 200_000 + b"\xff"
    assert growth(tmp_path, sensetag.load(pet_model), ".html", page, faults) < 4
    assert len(faults) == 28


def test_word_documents_are_let_go(tmp_path, pet_model, without_collector):
    document = pytest.importorskip("docx").Document()
    document.add_paragraph("The dogs bark at the moon, and it is late.")
    document.save(tmp_path / "a.docx")
    data = (tmp_path / "a.docx").read_bytes()
    assert growth(tmp_path, sensetag.load(pet_model), ".docx", data, []) < 2
