import pytest

from sensetag.wordspace.indexing import build_index


@pytest.fixture(scope="session")
def topics(wiki, tmp_path_factory):
    """An index of 60 pages in three categories."""
    folder = tmp_path_factory.mktemp("topics")
    (folder / "topics.jsonl").write_text(wiki.json_lines(60))
    return build_index([folder / "topics.jsonl"], folder / "index")
