import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.core.errors import InputError
from sensetag.corpora.raganato import Item, is_corpus, read_keys, read_texts
from sensetag.corpora.source import Source

XML = """<?xml version="1.0" encoding="UTF-8" ?>
<corpus lang="en">
<text id="d0"><sentence id="d0.s0">
<wf lemma="the" pos="DET">The</wf>
<instance id="d0.s0.t0" lemma="hot_dog" pos="NOUN">hot
  dogs</instance>
</sentence></text>
<text id="d1"><sentence id="d1.s0"><wf pos="adj">R&amp;B</wf></sentence></text>
</corpus>
"""
TEXTS = [
    [[Item("The", "the", ""), Item("hot dogs", "hot_dog", "n", "d0.s0.t0")]],
    [[Item("R&B", "R&B", "a")]],
]


@given(st.integers(1, len(XML)), st.sampled_from(["", "\n  "]))
def test_the_xml_may_come_in_any_pieces(cut, margin):
    assert list(read_texts([margin + XML[:cut], XML[cut:]], "a.xml")) == TEXTS


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        (XML.replace("&amp;", "&"), "line 8: the XML is broken"),
        (XML[:150], "the XML is broken"),
        (XML.replace('id="d0.s0.t0"', ""), "'hot dogs' has no id"),
        ("<html><p>Hello</p></html>", "no <sentence>"),
    ],
)
def test_faulty_xml_names_the_cause(xml, message):
    with pytest.raises(InputError, match=message):
        list(read_texts([xml], "a.xml"))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (XML.encode("utf-8-sig"), True),
        (XML.encode("utf-16"), True),
        (b"<3 my dog", False),
        (b"<?xml version='1.0'?><TEI><text><p>Hello</p></text></TEI>", False),
        (b"%PDF-\xff\0", False),
    ],
    ids=range(5),
)
def test_what_is_a_corpus(tmp_path, data, expected):
    (tmp_path / "a.xml").write_bytes(data)
    assert is_corpus(Source(tmp_path / "a.xml")) == expected


def test_keys(tmp_path):
    path = tmp_path / "gold.key"
    path.write_bytes(b"\xef\xbb\xbft0 Dog%1:05:00::\tdog%1:13:00::\r\n\r\n")
    assert read_keys(path) == {"t0": {"dog%1:05:00::", "dog%1:13:00::"}}
    path.write_text("t0 dog%1:05:00::\nt1\n")
    with pytest.raises(InputError, match="line 2"):
        read_keys(path)
