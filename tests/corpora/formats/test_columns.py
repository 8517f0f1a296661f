import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.core.errors import InputError, SensetagError
from sensetag.corpora.formats.columns import split_tidy_paragraphs
from sensetag.corpora.reading import Reading, read_corpus, read_sentences

CLEAN = (
    "The\tthe\tDT\tO\njury\tjury\tNN\tB-noun.group\nleft\tleave\tVBD\tB-verb.motion\n\n"
    "New\tNew\tNNP\tB-noun.location\nYork\tYork\tNNP\tI-noun.location\nslept\tsleep\tVBD\t_\n\n"
)


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("columns") / "corpus.tsv"

    def save(text):
        path.write_bytes(text.encode())
        return path

    return save


def content(path, **options):
    sentences = read_sentences(path, **options)
    return [(each.forms, each.lemmas, each.pos, each.labels) for each in sentences]


def annotated(path):
    format, blocks = Reading().open(path)
    return "".join(
        format.annotate(
            block, [each.with_labels(["B-x"] * len(each)) for each in format.parse(block, ["form"])]
        )
        for block in blocks
    )


def test_reads_four_columns(save):
    first, second = read_sentences(save(CLEAN))
    assert (first.forms, first.lemmas) == (["The", "jury", "left"], ["the", "jury", "leave"])
    assert (second.pos, second.line) == (["NNP", "NNP", "VBD"], 5)
    assert second.labels == ["B-noun.location", "I-noun.location", "_"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\t", " "),
        CLEAN.replace("\t", "   "),
        CLEAN.replace("\t", " \t"),
        CLEAN.replace("\n", " \n"),
        CLEAN.replace("\n", "\t\n"),
        CLEAN.replace("\n\n", "\n\t\t\t\n"),
        "\n\n" + CLEAN.replace("\n\n", "\n\n\n\n"),
        CLEAN.rstrip(),
        "Word\tLemma\tPOS\tLabel\n" + CLEAN,
        "# sent_id = 1\n" + CLEAN,
        "# sent_id = 1\n" + CLEAN.replace("\t", " "),
        "My small corpus\n" + CLEAN,
        "My small corpus\n\n" + CLEAN.replace("\t", " "),
        "Export\t\t\t\nDate\ttoday\t\t\n\t\t\t\nWord\tLemma\tPOS\tLabel\n" + CLEAN,
        "#a line of the licence\n#\n" * 300 + CLEAN,
        CLEAN.replace("B-verb", "U-verb").replace("I-noun", "L-noun"),
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", ";").replace("\n", ";;\n").replace("\n;;\n", "\n;;;;;\n"),
        *(re.sub(r"\S+", r'"\g<0>"', CLEAN).replace("\t", mark) for mark in "\t ,"),
        CLEAN.replace("B-noun.group", "I-noun.group"),
        CLEAN.replace("B-verb", "S-verb").replace("I-noun", "E-noun"),
    ],
)
def test_files_as_people_save_them_read_alike_and_read_back(save, text):
    clean = content(save(CLEAN))
    assert content(save(text)) == clean
    _, rows = Reading().label_rows(save(annotated(save(text))))
    assert [(each.forms, each.labels) for each in rows] == [(row[0], ["B-x"] * 3) for row in clean]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("The\njury\nleft\n.\n", "form"),
        ("The DT\njury NN\n", "form,pos"),
        ("The O\njury B-ORG\n", "form,label"),
        ("went\tgo\tVBD\nhome\thome\tNN\n", "form,lemma,pos"),
        ("dog\tNN\tB-noun.animal\n", "form,pos,label"),
        ("non\tB\ndi\tE\noh\tI\ngas\tS\n", "form,pos"),
        ("Il\til\tRDms\t_\ngas\tgas\tSmn\t_\n", "form,lemma,pos,label"),
        ("The\t_\tDT\tO\njury\t_\tNN\tO\n", "form,_,pos,label"),
        ("lemmas\tPOS\tword\nthe\tDT\tThe\n", "lemma,pos,form"),
        ("Word Tag\nThe DT\nword NN\n", "form,pos"),
        ("The\tO\t0.991\njury\tB-x\t0.500\n", "form,label,_"),
        ("1\tThe\tDT\tthe\n2\tjury\tNN\tjury\n", "_,form,pos,lemma"),
        ("d1 s1 The DT O\nd1 s1 jury NN B-x\n", "_,_,form,pos,label"),
        ("O\tThe\nB-x\tjury\n", "label,form"),
        ("Word\tColour\tTag\nThe\tred\tO\njury\tblue\tB-x\n", "form,colour,label"),
        ("The\tO\nbig\tB\njury\tI\n", "form,label"),
    ],
)
def test_layout_is_recognised(save, text, names):
    assert ",".join(Reading().open(save(text))[0].names) == names


@pytest.mark.parametrize(
    "text",
    [
        "Hello\n",
        "Dogs bark\n",
        "Text labels matter\nto all of us who read them.\n",
        "Hello.\nGoodbye.\n",
        "Roses are red\nViolets are blue\n",
        "Buy milk .\nSell eggs .\n",
        "ALL IS LOST\nWE ARE DONE\n",
        "\tAn indented line of prose.\n\tAnd one more of them.\n",
        "Mayor visits UK\nGeneral warns NATO\nBanks fear EU\nStorm hits US\n" * 20,
        "Mayor makes U-turn\nBanks fear e-mail\n",
        "Navy retires B-52\nPilots like U-2\n",
        "Shopping\n\n" + "apples\nbread\n" * 300 + "\nBuy the medicine too.\n",
        "Well, the food was good\nYes, we liked it\nNo, not the soup\n",
        "#tbt with the dog\n#fun at the beach\n",
        "1 of the men came to see us all today\n",
        '"Yes," he said.\n"No," said she.\n"Why?"\n',
    ],
)
def test_prose_is_not_taken_for_columns(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert Reading().open(tmp_path / "a.txt")[0].name == "text"


@pytest.mark.parametrize("separator", ["\t", " "])
def test_tokens_that_start_with_a_hash_are_no_comments(save, separator):
    text = "#\tSYM\tO\n1\tCD\tO\n\n#fun\tNN\tB-x\n#\tSYM\tO\n".replace("\t", separator)
    assert [row[0] for row in content(save(text))] == [["#", "1"], ["#fun", "#"]]


def test_docstart_needs_neither_the_columns_nor_a_blank_line(save):
    path = save("-DOCSTART-\tone\nA\tDT\tO\ndog\tNN\tB-x\n-DOCSTART- -X- -X- O\nB\tNN\tO\n")
    sentences = [(each.forms, each.document) for each in read_sentences(path)]
    assert sentences == [(["A", "dog"], "one"), (["B"], "document at line 4")]
    assert [rows.is_document_start for rows in Reading().label_rows(path)[1]] == [True, False] * 2
    assert annotated(path).startswith("-DOCSTART-\tone\tO\nA\tDT\tO\tB-x\n")


@pytest.mark.parametrize("separator", "\t,;")
def test_a_spreadsheet_quotes_only_some_cells(save, separator):
    rows = [["-DOCSTART-", "O"], ['"', "O"], [",", "O"], ["", ""], ["dog", "B-x"], [";", "O"]]
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows(rows)
    assert [row[0] for row in content(save(stream.getvalue()))] == [['"', ","], ["dog", ";"]]


def test_rows_with_no_blank_line_are_tagged_in_parts_and_given_back_whole(save):
    text = "A\tO\ndog\tO\n.\tO\n" * 400
    format, (block,) = Reading().open(save(text))
    assert [len(each) for each in format.parse(block, ["form"])] == [249] * 4 + [204]
    assert annotated(save(text)) == text.replace("\n", "\tB-x\n")
    assert len(content(save(text))) == 1


def test_a_form_may_hold_a_space(save):
    assert content(save("New York\tNNP\tB-x\nis\tVBZ\tO\n"))[0][0] == ["New York", "is"]


def test_two_label_columns_need_naming_except_for_scoring(save):
    path = save("EU NNP B-NP I-ORG\nrejects VBZ B-VP O\n")
    with pytest.raises(InputError, match='columns="form,pos,_,label"'):
        content(path)
    assert content(path, columns="form,pos,_,label")[0][3] == ["B-ORG", "O"]
    (rows,) = Reading().label_rows(path)[1]
    assert (rows.gold, rows.labels, list(rows.lines)) == (["B-NP", "B-VP"], ["I-ORG", "O"], [1, 2])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("jury\tNN", "NN"), "line 2: this row has 3 columns"),
        (CLEAN.replace("York\tNNP", "York\tx\tNNP"), "line 6: this row has 5 columns"),
        (CLEAN.replace("jury\tjury", "\tjury"), "line 2: this row has no form"),
        (CLEAN.replace("B-verb", "verb"), "line 3: 'verb.motion' is not a label"),
        ("Yes\n" + CLEAN, "line 1: this row has 1 column,"),
        ("Oh oh UH O\n" + CLEAN, "line 1: this row has 1 column,"),
        ("The\tDT\tthe\tO\njury\tNN\tjury\tB-x\n", "form,pos,lemma,label"),
    ],
)
def test_faults_are_named(save, text, message):
    with pytest.raises(InputError, match=f"corpus.tsv.*{message}"):
        content(save(text))


@pytest.mark.parametrize("columns", ["lemma,label", "form,form", "form,lable"])
def test_bad_column_names_are_refused(save, columns):
    with pytest.raises(SensetagError, match="cannot use `columns"):
        content(save(CLEAN), columns=columns)


FORMS = st.text("ab#%é_- ", min_size=1, max_size=4).filter(str.strip).map(str.strip)


@given(st.lists(st.lists(FORMS, min_size=1, max_size=4), min_size=1, max_size=4))
def test_any_form_is_read_and_given_back(save, sentences):
    text = "\n".join("".join(f"{form}\tO\n" for form in forms) for forms in sentences)
    assert [row[0] for row in content(save(text))] == sentences
    assert annotated(save(text)) == text.replace("\tO\n", "\tO\tB-x\n")


def test_bare_labels_get_a_class(save):
    assert content(save("The O\nbig B\njury I\n"))[0][3] == ["O", "B-span", "I-span"]


def test_a_column_with_a_name_of_its_own_is_kept(save):
    (sentence,) = read_sentences(save("The\tred\tO\ndog\tblue\tB-x\n"), columns="form,Hue,label")
    assert sentence.extra == {"hue": ["red", "blue"]}


def test_of_nested_layers_the_outermost_is_suggested(save):
    with pytest.raises(InputError, match='columns="form,label,_"'):
        content(save("the\tB-PER\tO\nSpanish\tI-PER\tB-GPE\nking\tI-PER\tO\nleft\tO\tO\n"))


def test_words_in_a_later_column_are_not_dropped(save):
    with pytest.raises(InputError, match="which column holds the words"):
        Reading().open(save("".join(f"news\t{word}\tO\n" for word in ("The", "jury", "left"))))


def test_prose_far_below_a_list_of_tokens_is_not_one_token(save, monkeypatch):
    monkeypatch.setattr("sensetag.core.files.BLOCK_CHARACTERS", 100)
    with pytest.raises(InputError, match="line 201: "):
        content(save("Dogs\nbark\n.\n\n" * 50 + "Then they all went home.\n"))


ROWS = ["a\tO", "#\tB-x", "New York\tO", " a\tO ", "\t", "", "", "-DOCSTART-\tO"]


@given(st.lists(st.sampled_from(ROWS), min_size=60), st.sampled_from("\t "))
def test_tidy_and_untidy_rows_read_as_they_would_line_by_line(save, rows, separator):
    rows = [row.replace("New York", "York") if separator == " " else row for row in rows]
    rows = ["a\tO"] * 70 + [""] + rows
    path = save("\n".join(rows).replace("\t", separator))
    found = [
        (each.line + at, form)
        for each in read_sentences(path, columns="form,label")
        for at, form in enumerate(each.forms)
    ]
    forms = [row.partition("\t")[0].strip() for row in rows]
    assert found == [pair for pair in enumerate(forms, 1) if pair[1] not in ("", "-DOCSTART-")]


CELLS = st.sampled_from(["a", "é🙂", "bc", "de", "f", "", "#", "g h"])


@given(st.data(), st.sampled_from("\t ,"), st.integers(1, 3), st.lists(st.integers(-2, 9)))
def test_the_fast_path_gives_what_splitting_each_line_does(data, separator, width, odd):
    row = st.lists(CELLS, min_size=width, max_size=width) | st.lists(CELLS, max_size=4)
    text = "".join(f"{separator.join(each)}\n" for each in data.draw(st.lists(row, max_size=9)))
    wanted, expected = sorted({0, width - 1}), []
    tidy_row = separator.join([r"[^\s,]+"] * width)
    for run in re.finditer(r"(?:.+\n)+", text):
        first, lines = text.count("\n", 0, run.start()), run[0].splitlines()
        is_tidy = all(re.fullmatch(tidy_row, line) for line in lines) and lines[0][0] != "#"
        is_tidy &= not set(odd).intersection(range(first, first + len(lines)))
        columns = is_tidy and [[line.split(separator)[at] for line in lines] for at in wanted]
        expected.append((first, columns or run[0]))
    assert list(split_tidy_paragraphs(text, separator, width, wanted, odd)) == expected


@pytest.mark.parametrize("separator", ["\t", " ", ","])
@pytest.mark.parametrize(("person", "place"), [("PER", "LOC"), ("noun.person", "noun.location")])
def test_bare_classes_are_io_labels(save, separator, person, place):
    text = f"Ann\t{person}\nLee\t{person}\nis\tO\nin\tO\nRome\t{place}\n\nGo\tO\n"
    path = save(text.replace("\t", separator))
    expected = [f"B-{person}", f"I-{person}", "O", "O", f"B-{place}"]
    assert content(path)[0][3] == expected
    rows, _ = Reading().label_rows(save(annotated(path)))[1]
    assert (rows.gold, rows.labels) == (expected, ["B-x"] * 5)


@pytest.mark.parametrize("separator", "\t ,")
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("word gold pred", "Ann B-gold B-pred"),
        ("Token Prediction Gold", "Ann B-pred B-gold"),
        ("token y_pred y_true", "Ann B-pred B-gold"),
        ("word TrueLabel PredictedLabel", "Ann B-gold B-pred"),
        ("word pred label", "Ann B-pred B-gold"),
        ("word tag pred", "Ann B-gold B-pred"),
        ("word pos gold_tag pred_tag", "Ann NNP B-gold B-pred"),
        ("word gold pred supersense", "Ann B-gold B-old B-pred"),
    ],
)
def test_a_header_tells_gold_labels_from_predicted_ones(save, header, row, separator):
    path = save(f"{header}\n{row}\n{row}\n".replace(" ", separator))
    (rows,) = Reading().label_rows(path)[1]
    assert (rows.forms, rows.gold, rows.labels) == (["Ann"] * 2, ["B-gold"] * 2, ["B-pred"] * 2)


def test_a_lost_prefix_is_no_io_label(save):
    with pytest.raises(InputError, match="line 4: 'LOC' is not a label"):
        content(save("Ann\tB-PER\nleft\tO\n\nRome\tLOC\nfell\tO\n"))


@pytest.mark.parametrize("label", ["PER", "B-PER"])
def test_a_header_of_unknown_names_is_asked_about(save, label):
    path = save(f"parola\tetichetta\nAnna\t{label}\nvive\tO\nqui\tO\n.\tO\n")
    with pytest.raises(InputError, match="line 1: 'parola, etichetta' may be a header"):
        content(path)
    assert content(path, header=True)[0][0] == ["Anna", "vive", "qui", "."]


def test_a_token_that_is_spelt_as_a_header_is_a_token(save):
    assert content(save("word\tPOS\tO\nis\tVBZ\tB-x\n"))[0][0] == ["word", "is"]


@pytest.mark.parametrize("block_size", [200, 100_000])
@pytest.mark.parametrize(("heading", "repeats"), [("sentence_id", True), ("Sentence #", False)])
def test_a_column_of_ids_ends_sentences(save, monkeypatch, heading, repeats, block_size):
    monkeypatch.setattr("sensetag.core.files.BLOCK_CHARACTERS", block_size)
    rows = [f"{n},Ann,B-per\n{n if repeats else ''},ran,O\n" for n in range(60)]
    corpus = read_corpus(save("".join([f"{heading},Word,Tag\n", *rows])))
    assert [(each.line, *each.labels) for each in corpus] == [
        (line, "B-per", "O") for line in range(2, 122, 2)
    ]


def test_a_header_of_another_table_takes_no_token(save):
    [sentence] = read_corpus(save("The\tO\ndog\tB-noun.animal\n"), header=True)
    assert list(sentence.forms) == ["The", "dog"]
