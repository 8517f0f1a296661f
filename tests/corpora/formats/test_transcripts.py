"""Subtitles, meetings, chats and plays: a speaker is metadata, and only speech is text."""

from html import escape
from itertools import groupby

import pytest

from sensetag.core import files
from sensetag.corpora.reading import Reading, read_documents, read_sentences
from tests.corpora.formats.documents import docx_file, run, tei

SAID = [("Ana Ruiz", "We walked to the river."), ("Bo", "Why?"), ("Ana Ruiz", "It was 1984.")]


def turns(path):
    by_speaker = groupby(read_sentences(path), lambda each: (each.metadata or {}).get("speaker"))
    return [(speaker, " ".join(each.text for each in said)) for speaker, said in by_speaker]


def srt(*cues):
    return "".join(
        f"{number}\n00:00:{number:02},000 --> 00:00:{number + 1:02},000\n{text}\n\n"
        for number, text in enumerate(cues, 1)
    )


# The start of the file, and the layout of a turn. Its number is `n`.
LAYOUTS = {
    "Zoom VTT": ("WEBVTT\n\n", "{n}\n00:00:0{n}.000 --> 00:00:0{n}.900\n{who}: {said}\n\n"),
    "Teams VTT": ("WEBVTT\n\n", "a/{n}-0\n00:0{n}.000 --> 00:0{n}.900\n<v {who}>{said}</v>\n\n"),
    "old Teams": ("", "0:0:{n}.0 --> 0:0:{n}.90\n{who}\n{said}\n"),
    "SRT": ("", "{n}\n00:00:0{n},000 --> 00:00:0{n},900\n<i>[{who}]: {said}</i> [coughs]\n\n"),
    "Zoom captions": ("", "[{who}] 14:02:1{n}\n{said}\n\n"),
    "Zoom chat": ("", "14:02:1{n} From {who} to Everyone:\n\t{said}\n"),
    "old Zoom chat": ("", "14:02:1{n}\t From  {who} : {said}\n"),
    "Zoom cloud chat": ("", "00:02:1{n}\t{who}:\t{said}\n"),
    "Teams": ("", "{who}   0:0{n}\n{said}\n\n"),
    "name and time": ("", "{who} (00:0{n}):\n{said} [inaudible]\n\n"),
    "time and name": ("", "[00:00:0{n}] {who}: {said}\n"),
    "table in Word": ("", "00:00:0{n}\n\n{who}\n\n{said}\n\n"),
    "f4": ("", "{who}: {said} #00:00:0{n}-4#\n\n"),
    "time last": ("", "{who}: {said} [00:00:0{n}]\n"),
    "IRC": ("", "[12:0{n}] <{who}> {said}\n"),
    "Android US": ("", "3/4/21, 9:1{n}\u202fPM - {who}: {said}\n"),
    "Android DE": ("03.04.21, 09:10 - Bo ist beigetreten\n", "03.04.21, 09:1{n} - {who}: {said}\n"),
    "Android ES": ("", "3/4/21 9:1{n} p.\xa0m. - {who}: {said}\n"),
    "Android FR": ("", "03/04/2021 à 09:1{n} - {who}: {said}\n"),
    "Android FI": ("", "3.4.2021 klo 9.1{n} - {who}: {said}\n"),
    "Android SV": ("", "2021-04-03 09:1{n} - {who}: {said}\n"),
    "iOS GB": ("", "[03/04/2021, 09:15:0{n}] ~\u202f{who}: {said}\n"),
    "iOS US": ("", "[4/3/21, 9:15:0{n} AM] \u202a{who}\u202c: {said}\n"),
    "old iOS": ("", "03/04/2021, 09:15:0{n}: {who}: {said}\n"),
    "month's name": ("", "Mar 4, 2021, 9:1{n} PM - {who}: {said}\n"),
    "Telegram": ("", "{who}, [04.03.21 21:1{n}]\n{said}\n\n"),
    "Word": ("", "00:00:0{n} {who}\n{said}\n"),
    "Slack": ("", "{who}  9:1{n} AM\n{said}\n\n"),
    "Meet": ("Nov 2, 2026\n", "00:0{n}:00\n \n{who}: {said}\nTranscription ended after 0:09\n"),
    "Teams in full": (
        "July 2, 2026, 1:47PM\n47m 45s\nBo started transcription\n",
        "{who} 2:0{n}\n{said}\n",
    ),
    "WhatsApp copy": ("", "[09:1{n}, 03/04/2021] {who}: {said}\n"),
    "ASS": (
        "[Script Info]\n[V4+ Styles]\n[Events]\n",
        "Dialogue: 0,0:00:0{n}.00,0:00:0{n}.90,Default,{who},0,0,0,,{{\\i1}}{said}\n",
    ),
}


def laid_out(layout):
    start, turn = LAYOUTS[layout]
    return start + "".join(
        turn.format(n=n, who=who, said=said) for n, (who, said) in enumerate(SAID, 1)
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_turns(save, layout):
    text = laid_out(layout)
    assert turns(save(text, "a.txt")) == SAID
    assert turns(save("\ufeff\r\n" + text.replace("\n", "\r\n"), "b")) == SAID


@pytest.mark.parametrize("layout", ["Teams", "old Teams", "SRT", "Zoom VTT"])
def test_a_transcript_may_be_a_word_file(save, layout):
    body = "".join(f"<w:p>{run(escape(line))}</w:p>" for line in laid_out(layout).splitlines())
    assert turns(save(docx_file(body), "a.docx")) == SAID


def test_any_format_may_hold_a_transcript(save):
    heading = "<w:p><w:r><w:br/></w:r>" + run("{0}   ") + run("0:0{2}") + "<w:r><w:br/></w:r>"
    said = [(who, text, n) for n, (who, text) in enumerate(SAID)]
    body = "".join((heading + run("{1}") + "</w:p>").format(*each) for each in said)
    assert turns(save(docx_file(body), "a.docx")) == SAID
    markdown = "".join("**{0}** 0:0{2}  \n{1}\n\n".format(*each) for each in said)
    assert turns(save(markdown, "a.md")) == SAID


def test_an_interview_in_word_is_a_transcript_on_request(save):
    body = "".join(f"<w:p>{run(f'{who}: {said}')}</w:p>" for who, said in SAID)
    sentences = read_sentences(save(docx_file(body), "a.docx"), "transcript")
    assert [(each.metadata["speaker"], each.text) for each in sentences] == SAID


def table(rows, name):
    """Return a Word file or a web page with a title above a table. Rows have bars between cells."""
    if name == "a.html":
        cells = ("<td>" + row.replace("|", "<td>") for row in rows)
        return "<h1>Call</h1><table><tr>" + "<tr>".join(cells) + "</table>"
    body = ""
    for row in rows:
        cells = (f"<w:tc><w:p>{run(escape(cell))}</w:p></w:tc>" for cell in row.split("|"))
        body += f"<w:tr>{''.join(cells)}</w:tr>"
    return docx_file(f"<w:p>{run('Call')}</w:p><w:tbl>{body}</w:tbl>")


@pytest.mark.parametrize("name", ["a.docx", "a.html"])
@pytest.mark.parametrize(
    "row",
    [
        "00:0{n}:10|{who}|{said}",
        "{who}:|[00:0{n}:10]|{said}",
        "{who}|{said}|0:0{n}",
        "00:0{n}:10 - 00:0{n}:50|{who}|{said}",
        "{n}|00:0{n}:10|00:0{n}:50|{who}|{said}|",
        "00:0{n}:10|{who}: {said}",
    ],
)
def test_the_columns_of_a_table_may_have_any_order(save, name, row):
    rows = [row.format(n=n, who=who, said=said) for n, (who, said) in enumerate(SAID, 1)]
    assert turns(save(table(rows, name), name)) == [("", "Call"), *SAID]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            ["0:01|Al|we left", "0:02||Yes", "0:03|Bo|", "|Al|it rained", "Part Two", "0:05|Al|no"],
            [("Al", "we left"), ("", "Yes"), ("Al", "it rained"), ("", "Part Two"), ("Al", "no")],
        ),
        (
            ["0:01|Al|we left early|on tape", "0:02|Bo|why was that|"],
            [("Al", "we left early"), ("", "on tape"), ("Bo", "why was that")],
        ),
        (["14:05|Al|we left", "14:05|Bo|why"] * 3, [("Al", "we left"), ("Bo", "why")] * 3),
        (["0:01|we left", "0:02|it rained"], [(None, "we left"), (None, "it rained")]),
        (
            ["Al 0:01|we left|on tape", "Bo 0:02|why"],
            [("Al", "we left"), ("Al", "on tape"), ("Bo", "why")],
        ),
    ],
)
def test_cells_may_be_empty_and_are_never_joined(save, rows, expected):
    _, *said = read_sentences(save(table(rows, "a.docx"), "a.docx"))
    assert [((each.metadata or {}).get("speaker"), each.text) for each in said] == expected


@pytest.mark.parametrize(
    "rows",
    [
        ["10:30|Break|Tea is served.", "11:00|Talk|Ann Li speaks.", "12:00|Break|We eat."],
        ["Song of the sea|Al|4:05", "Down by the river|Bo|3:10"] * 3,
    ],
)
def test_a_timetable_or_a_list_of_songs_is_no_transcript(save, rows):
    assert Reading().open(save(table(rows, "a.docx"), "a.docx"))[0].name == "docx"


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("", []),
        ("Cy: Well.\nGo on. #00:00:00-9#\n", [("Cy", "Well. Go on.")]),
        ("Bo: Well.\n", [("Bo", "Well.")]),
    ],
)
def test_the_details_above_an_interview_are_no_speakers(save, opening, expected):
    path = save(f"Date: 4 May\n\nPlace: Leeds\n\n{opening}{laid_out('f4')}")
    assert turns(path) == [("", "Date: 4 May Place: Leeds"), *expected, *SAID]


def test_a_group_chat_may_be_mostly_notices(save):
    lines = ["Messages are end-to-end encrypted.", *["Bo joined"] * 9, 'Al "Mum" Li: hi']
    chat = "".join(f"3/4/21, 09:15 - {line}\n" for line in lines)
    assert turns(save(chat)) == [('Al "Mum" Li', "hi")]


def test_discord_names_a_user_after_the_time(save):
    chat = "[3/5/2024 9:15 AM] al_b\nHi.\n\n[3/5/2024 9:16 AM] bo99\nLook.\n\n{Stickers}\n"
    chat += f"\n{'=' * 62}\nExported 1,002 message(s)\n{'=' * 62}\n"
    assert turns(save(chat)) == [("al_b", "Hi."), ("bo99", "Look.")]


def test_a_line_of_speech_may_end_in_a_time(save):
    path = save("Al 0:03\nWe met at 10:30\nand left.\nBo 0:09\nWhy?\n")
    assert turns(path) == [("Al", "We met at 10:30 and left."), ("Bo", "Why?")]


def test_a_title_is_nobodys(save):
    assert turns(save("Weekly call\n\n" + laid_out("Teams"))) == [("", "Weekly call"), *SAID]


PREAMBLE = [f"Point {letter} was agreed." for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]


@pytest.mark.parametrize("length", [1, 26])
@pytest.mark.parametrize("layout", sorted(LAYOUTS.keys() - {"ASS", "Teams VTT"}))
def test_a_preamble_of_any_length_is_nobodys(save, layout, length):
    path = save("\n\n".join([*PREAMBLE[:length], laid_out(layout)]), "a.txt")
    assert turns(path) == [("", " ".join(PREAMBLE[:length])), *SAID]


def test_a_time_in_the_preamble_opens_no_turn(save):
    path = save("Start 14:30\nLength 45:12\n\n" + laid_out("Teams"))
    assert [speaker for speaker, _ in turns(path)] == ["", "Ana Ruiz", "Bo", "Ana Ruiz"]


def test_an_essay_that_quotes_a_chat_is_no_transcript(save):
    path = save("\n".join([*PREAMBLE, laid_out("Android US"), *PREAMBLE]), "a.txt")
    assert Reading().open(path)[0].name == "text"


@pytest.mark.parametrize(
    "notice",
    [
        "Bo changed the subject to Trip: Rome",
        "Cy created group Trip: Rome",
        "You changed the group name to Trip: Rome",
        "Bo hat den Betreff zu Reise: Rom geändert",
        "Ana Ruiz изменила тему на Trip: Rome",
        "Your security code with Bo changed. Learn more: tap here",
        "Trip: Rome: \u200eBo added you",
    ],
)
def test_a_notice_with_a_colon_has_no_speaker(save, notice):
    path = save(f"{laid_out('Android US')}3/4/21, 9:20 PM - {notice}\n")
    assert turns(path) == SAID


@pytest.mark.parametrize(("name", "count"), [("Cy from the gym", 1), ("Bo from the gym", 2)])
def test_a_contact_may_have_a_phrase_as_its_name(save, name, count):
    path = save(laid_out("Android US") + f"3/4/21, 9:20 PM - {name}: Yes.\n" * count)
    assert turns(path) == [*SAID, (name, " ".join(["Yes."] * count))]


def test_a_transcript_is_one_document_in_blocks_of_any_size(save, monkeypatch):
    path = save(laid_out("Android US") * 50)
    whole = list(read_sentences(path)), list(read_documents(path))
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 200)
    assert (list(read_sentences(path)), list(read_documents(path))) == whole
    assert len(whole[1]) == 1


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("<Medien ausgeschlossen>", None),
        ("\u200eimmagine omessa", None),
        ("\u200e<attached: 0001-PHOTO.jpg>", None),
        ("plan.pdf • \u200e3 pages \u200edocument omitted", None),
        ("Se eliminó este mensaje.", None),
        ("IMG-20210403-WA0001.jpg (file attached)\nmy dog", "my dog"),
        ("POLL:\nLunch?\nOPTION: Soup (1 vote)", "Lunch?"),
        ("hi @\u2068Al\u2069", "hi @Al"),
        ("my dog \u200eimage omitted", "my dog"),
        ("my dog <This message was edited>", "my dog"),
        ("I <3 it [really]: 1 < 2 > 0", "I <3 it [really]: 1 < 2 > 0"),
        ("This message was deleted by my cat", "This message was deleted by my cat"),
    ],
)
def test_a_chat_loses_only_what_the_program_wrote(save, message, expected):
    path = save(f"3/4/21, 09:15 - Al: hi\n3/4/21, 09:16 - Bo: {message}\n")
    assert turns(path)[1:] == ([("Bo", expected)] if expected else [])


@pytest.mark.parametrize(
    "text",
    [
        "John 3:16\nFor God so loved the world.\n\nJohn 3:17\nFor God sent not his Son.\n",
        "09:00 Welcome: coffee and cake\n10:30 Keynote: Ann Li\n",
        "03/04/2021, 09:15 - Went to the shop.\n03/04/2021, 11:20 - Fed the dog.\n",
        "Breakfast\t0:30\nLunch\t12:00\nSupper\t19:00\n",
        "Welcome  9:00\nCoffee is served.\n\nKeynote  10:00\nAnn Li speaks.\n",
        "[3:16] For God so loved the world.\n[3:17] For God [was] there.\n",
        "John 3:16\nFor God.\nMark 1:10\nHe saw.\nJohn 1:11\nHe came.\n",
        "3/4/21, 09:15 - Weather: fine.\n4/4/21, 09:15 - Went out.\n5/4/21, 09:15 - Slept.\n",
        "the clock showed 0:00\nand we went home.\n",
        "Length 0:45\n" + "It rained.\n" * 70,
        "ANN: We left at 9:15.\nBO: No, at 9:20.\n",
    ],
)
def test_other_text_with_times_stays_whole(save, text):
    assert Reading().open(save(text, "a.txt"))[0].name in ("text", "table")


def test_a_script_without_times_is_a_transcript_on_request(save):
    path = save("Scene One\n\nANN (rising): Go home,\nnow. (laughs)\nDr. Li: Why (USA)?\n")
    (document,) = read_documents(path, "transcript")
    assert document.text == "Scene One\n\nGo home,\nnow.\n\nWhy (USA)?"
    assert [turn.speaker for turn in document.turns] == ["", "ANN", "Dr. Li"]


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["Listen: it rains.", "No.", "No.", "Go."], [(None, "Listen: it rains. No. No. Go.")]),
        (
            ["ANN: We went", "home.", "Yes.", "BO (sadly): Why?"],
            [("ANN", "We went home. Yes."), ("BO", "Why?")],
        ),
        (
            ["Hi.", "Hm.", "MAN: Come", "in.", "No."],
            [("", "Hi. Hm."), ("MAN", "Come in."), ("", "No.")],
        ),
        (["- ANN: Go.\n- BO: No."], [("ANN", "Go."), ("BO", "No.")]),
        (
            ["al's iPad: Hi: me.", "jo: Yes.", "jo: Go."],
            [("al's iPad", "Hi: me."), ("jo", "Yes. Go.")],
        ),
        (["Zoë: We\xa0went", "Zoe\u0308: home."], [("Zoë", "We went home.")]),
        (["It was\n-5 in", "(WIND HOWLS)", "1984"], [(None, "It was -5 in 1984")]),
        (["al: We went.", "iPad (2): Why?"], [("al", "We went."), ("iPad (2)", "Why?")]),
        (["(door slams) Who?", "[wind\nhowls]", "Me (Al)."], [(None, "Who? Me (Al).")]),
        (["I said this: go", "and he told me: no"], [(None, "I said this: go and he told me: no")]),
        (["go", "go on", "go on\nnow", "go on\nnow\nnow"], [(None, "go on now now")]),
    ],
)
def test_subtitles_tell_speakers_from_speech(save, cues, expected):
    assert turns(save(srt(*cues), "a.srt")) == expected


def test_a_silence_cuts_no_punctuated_sentence(save):
    text = "WEBVTT\n\n00:01.000 --> 00:02.000\nWe went\n\n00:09.000 --> 00:10.000\nto sea.\n"
    assert [each.text for each in read_sentences(save(text))] == ["We went to sea."]


def test_a_play_has_one_name_for_each_character_and_keeps_its_lines(save):
    body = """<head>Act One</head><stage>A hall.</stage>
        <sp who="#q"><speaker>Queen.</speaker><l>Bring me<stage>aside</stage>the bread,</l>
        <l>and bring the wine.</l></sp>
        <sp who="#p"><p>It is gone.</p></sp>
        <sp who="#q"><speaker>Qu. <stage>(rising)</stage></speaker><l>Go.</l></sp>
        <sp><speaker>QUEEN</speaker><l>Now.</l></sp>
        <u who="#guard">Yes<vocal><desc>coughs</desc></vocal>.</u>"""
    path = save(tei(body, '<person xml:id="p"><persName>Page</persName></person>'), "a.xml")
    assert turns(path) == [
        ("", "Act One"),
        ("Queen", "Bring me the bread,\nand bring the wine."),
        ("Page", "It is gone."),
        ("Queen", "Go. Now."),
        ("guard", "Yes."),
    ]
