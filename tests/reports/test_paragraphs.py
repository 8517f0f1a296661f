import html
import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.corpora.sentence import Sentence, Spans
from sensetag.reports.paragraphs import mark_spans, paragraphs

PROSE = (
    "The sailors left New York before the fog had lifted, and by noon nobody on the quay could "
    "see them. Martha stayed behind with Mr Quinn and the dog. She had one thing to say, and she "
    "said: nothing good ever came of a voyage that began on a Friday. Then she went home to bake, "
    "and the smell of the bread drew half of the village to her door before the evening."
)
POEM = """\
The sailors left the harbour wall at dawn,
And all the gulls went crying after them;
The nets were cold. The heavy ropes were drawn
Across a sea that had no edge or hem.

We watched until the smallest sail was gone,
And turned for home."""
LOWER_CASE_POEM = """\
the sailors left the harbour and the town,
a line of lamps along the quay,
and nobody who watched the sun go down
could tell the sky from sea,
or say what kept them waiting in the rain
so late into the year"""
LONG_LINED_POEM = """\
Once the sailors left the harbour, all the town lay dark and dreaming,
Not a lantern in a window, not a footstep on the cobbled quay,
Only in the baker's kitchen was a single candle gleaming
While the tide went out in silence to the cold and distant sea."""
BALLAD = """\
The miller had a daughter and she would not mind the mill,
she'd sooner take the pony and go riding up the hill.
Her father called at morning and her mother called at night,
but all they ever saw of her was going out of sight.

They sent the parson after her to bring her home to tea,
and now there are the two of them a-riding by the sea."""
PLAY = """\
MARTHA. Who left the gate open?
TOM. Not I
MARTHA. Then it was the dog, who has never yet been known to shut one
TOM. Ask him."""
CHAT = """\
ann: did the sailors leave already or are they still waiting for the tide
bob: they left an hour ago and took the last of the coffee along with them
ann: typical of them, and I suppose that nobody thought of buying any more
bob: no"""
MESSAGES = "are you there\nyes but the train is late again and I have no idea when it will come\nok"


def as_html(sentences, keeps_lines=False):
    marked = mark_spans(Spans(sentences), lambda name: "")
    return "".join(paragraphs(marked, keeps_lines))


def layout(sentences, keeps_lines=False):
    """The text as a reader sees it, with a blank line between paragraphs."""
    page = as_html(sentences, keeps_lines)
    page = page.replace('</p><p dir="auto">', "\n\n").replace("<br>", "\n").replace("</p>", " ")
    lines = html.unescape(re.sub("<.*?>", "", page)).split("\n")
    return "\n".join(" ".join(line.split()) for line in lines)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text", [POEM, LOWER_CASE_POEM, LONG_LINED_POEM, BALLAD, PLAY, CHAT, MESSAGES]
)
def test_verse_and_turns_keep_their_lines(tag, text, newline):
    assert layout(tag(text.replace("\n", newline))) == text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_prose_flows_at_whatever_width_it_was_wrapped(tag, newline):
    for width in range(36, 130):
        text = newline.join([*textwrap.wrap(PROSE, width), "", "Nobody came."])
        assert layout(tag(text)) == f"{PROSE}\n\nNobody came.", width


@pytest.mark.parametrize("text", [POEM, LOWER_CASE_POEM, LONG_LINED_POEM, PLAY, CHAT])
def test_lines_are_kept_amid_wrapped_prose(tag, text):
    wrapped = textwrap.fill(PROSE, 72)
    assert layout(tag(f"{wrapped}\n\n{text}\n\n{wrapped}")) == f"{PROSE}\n\n{text}\n\n{PROSE}"


@pytest.mark.parametrize(
    "speaker", ["TOM:", "TOM (wearily):", "Mrs. Lee [aside]:", "MR. QUINN.", "ÉMILE [rising]."]
)
def test_a_wrapped_speech_flows_under_its_speaker(tag, speaker):
    speeches = [f"MARTHA: {PROSE}", f"{speaker} {PROSE}", f"MARTHA: {PROSE}"]
    for width in range(60, 90):
        text = "\n".join(textwrap.fill(speech, width) for speech in speeches)
        assert layout(tag(text)) == "\n".join(speeches), width


@pytest.mark.parametrize("speaker", ["The old farmer:", "Nora.", "_Ham._"])
def test_each_speech_starts_a_line(tag, speaker):
    speech = f"{speaker} I will not go to the market today, for the road is long\nand it is wet."
    full = f"{speaker} Then stay at home and mend the fence that fell last year."
    html = as_html(tag("\n".join([speech, full, speech, speech])))
    assert html.count("<br>") == 3


def test_even_stanzas_need_no_capitals_or_punctuation(tag):
    stanza = (
        "the miller's daughter walked along the road beside the sea\n"
        "and all the boats were coming home as quiet as they could\n"
        "she carried bread and carried wine and never looked behind\n\n"
    )
    assert as_html(tag(stanza * 2)).count("<br>") == 4


def test_every_line_break_is_kept_on_request(tag):
    text = f"{textwrap.fill(PROSE, 72)}\n\n{POEM}"
    assert layout(tag(text), keeps_lines=True) == text


def test_a_long_chat_is_cut_only_where_a_line_ends(tag):
    parts = as_html(tag("Ann: Hello. They left. Bye.\n" * 90)).split("</p>")[:-1]
    assert len(parts) > 3 and all(part.endswith("Bye.") for part in parts)
    assert all('class="continued"' in part for part in parts[1:])


def test_a_paragraph_a_line(tag):
    assert layout(tag(f"{PROSE}\nNobody came.\n{PROSE}")) == f"{PROSE}\n\nNobody came.\n\n{PROSE}"


def test_a_corpus_has_a_paragraph_a_sentence():
    assert layout([Sentence(["a", "b"], line=1), Sentence(["c"], line=2)]) == "a b\n\nc"


@given(
    st.lists(st.sampled_from(["New", "York", "left.", "<b>", " ", "\n", "\r\n", "\r", "x" * 60]))
)
def test_no_word_or_span_is_lost(tag, pieces):
    sentences = tag(text := " ".join(pieces))
    assert layout(sentences).split() == text.split()
    page = as_html(sentences)
    assert page.count("</mark>") == sum(len(sentence.spans) for sentence in sentences)
