from xml.etree import ElementTree

import mwparserfromhell
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensetag.corpora.wikipedia.wikitext import Site, WikitextError, read_wikitext

ITALIAN = Site(Site().namespaces | {"categoria": 14})


def prose(wikitext):
    return " ".join(read_wikitext(wikitext, ITALIAN)[0].split())


def categories(wikitext, site=ITALIAN):
    return list(read_wikitext(wikitext, site)[1])


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("[[File:Po.jpg|thumb|135px|alt=A map|The [[Po]] at [[Turin|dawn]]]]Text", "Text"),
        ("[[Immagine:Po.JPG|miniatura|135px|sinistra]]Text", "Text"),
        ("[[image:Po|thumb|From [http://example.org a site]]] Text", "Text"),
        ("[[File:Po.jpg|thumb|135px|never closed\nText", "Text"),
        ("Text\n[[de:Fluss]]\n[[zh-min-nan:Hô]]\n[[simple:River]]", "Text"),
        ("[[CSI: Miami]] and [[wikt:bank|bank]]s", "CSI: Miami and banks"),
        ("See [[:Categoria:Fiumi]] or [[:en:River|this]].", "See Fiumi or this."),
        ("[[river]]s of [[Italy (country)|Italy]]", "rivers of Italy"),
        ("A{{box|a={{b|{{{c}}}}}\n|size=135px}} B", "A B"),
        ("{{Infobox river|name=Po\n| size = 135px\nText", "Text"),
        ('A\n{| class="x"\n|-\n|\n{|\n|inner\n|}\nouter\n|}\nB', "A B"),
        ("A<ref name=x>{{cite|url=y}}</ref><ref name=x/> B<REF>z</REF >", "A B"),
        ("A <ref>never closed", "A never closed"),
        ("A<!-- a [[note]] --> B<!-- never closed", "A B"),
        ("<gallery>\nPo.jpg|Po\n</gallery><math>\\frac{a}{b}</math>Text", "Text"),
        ('<div style="float:left">one<br/>two</div> <b>t</b>hree', "one two three"),
        ("== History ==\n* ''one''\n# '''two'''\n__NOTOC__\n----", "History one two"),
        ("[http://example.org/a?b=c A site], https://example.org/bare", "A site,"),
        ("caf&eacute;&nbsp;&amp; 1 < 2 &#xD800;", "café & 1 < 2"),
        ("l'''arte'' e dell''''acqua'''", "l’arte e dell’acqua"),
        ("''Titanic'''s hull", "Titanic’s hull"),
        ("'''H'''yper'''t'''ext is ''new''", "Hypertext is new"),
        ("l{{'}}''arte'' e l<nowiki>'</nowiki>''oro''", "l’arte e l’oro"),
        ("north{{ndash}}south{{unknown}}road{{fact}}.", "north–south road."),
        (
            "one<ref>x</ref>two<ref name=x/>three[[File:a.png]]four[//a.org]five",
            "one two three four five",
        ),
        ("end.{{fact}}Next\n{|\n|cell\n|}after", "end. Next after"),
        (
            "H<sub>2</sub>O, 19<sup>th</sup>, 10<sup>6</sup>m, awww.nice",
            "H2O, 19th, 10 6 m, awww.nice",
        ),
        ("The {{Nihongo|'''Weir'''|堰|Seki}} is {{convert|3|to|5|m|ft}}", "The Weir is 3 to 5 m"),
        ("{{nowrap|[[a|the]] {{lang|fr|mur{{fact}}}}}}, {{formatnum:5200}}", "the mur, 5200"),
        ("{{lang-fr|1=a = b}} {{cite web|title=x}}", "a = b"),
        (
            "{{Bio\n|Nome = Ada\n|Cognome = Neri\n|Sesso = F\n|AnnoMorte = 1945\n"
            "|Attività = poetessa\n|Nazionalità = italiana\n}}",
            "Ada Neri è stata una poetessa italiana.",
        ),
    ],
)
def test_only_prose_is_left(wikitext, expected):
    assert prose(wikitext) == expected


def test_categories_are_found_in_the_wikis_language_and_in_english():
    wikitext = "[[Categoria:Fiumi]] [[ category : Laghi |Po]] [[CATEGORIA:Mari|{{PAGENAME}}]]"
    assert categories(wikitext) == ["Fiumi", "Laghi", "Mari"]
    assert prose(wikitext) == ""


def test_a_name_that_siteinfo_omits_marks_a_category_too():
    site = Site.from_siteinfo(ElementTree.fromstring("<siteinfo/>"))
    assert read_wikitext("河\n[[分类:河流]]\n[[分類:水]]", site) == ("河", ("河流", "水"))


def test_templates_nest_only_so_deep():
    assert prose("Text " + "{{nowrap|" * 5000 + "deep" + "}}" * 5000) == "Text"


def test_categories_are_normalised_as_mediawiki_does():
    spellings = ["città_d'Italia", "Citta\u0300  d&#39;Italia", "Citt%C3%A0 d'Italia\u200e#Nord"]
    assert categories("".join(f"[[Category:{name}]]" for name in spellings)) == ["Città d'Italia"]
    assert categories("[[Category:iPod]]", Site(capitalises=False)) == ["iPod"]


@pytest.mark.parametrize(
    "wikitext",
    [
        "[[:Category:Rivers]]",
        "<!-- [[Category:Rivers]] -->",
        "<nowiki>[[Category:Rivers]]</nowiki>",
        "[<nowiki/>[Category:Rivers]]",
        "<pre>[[Category:Rivers]]</pre>",
        "[[Category:{{{1}}} rivers]]",
        "[[Category: ]]",
    ],
)
def test_a_mention_is_not_a_membership(wikitext):
    assert categories(wikitext) == []


@pytest.mark.parametrize("unit", ["{{a|", "[[a:b|", "<b ", "<ref>", "<!--", "\n{|", "'''a''"])
def test_unclosed_markup_never_reaches_the_parser(unit, monkeypatch):
    monkeypatch.delattr(mwparserfromhell, "parse")
    assert prose(f"Text\n{unit * 20_000}").startswith("Text")


def test_a_page_that_would_take_quadratic_time_is_refused():
    with pytest.raises(WikitextError, match="too costly"):
        prose("[http://example.org " * 5_000)


def test_a_fault_in_the_parser_is_a_fault_of_the_page(monkeypatch):
    def fail(*_, **__):
        raise mwparserfromhell.parser.ParserError("bad state")

    monkeypatch.setattr(mwparserfromhell, "parse", fail)
    with pytest.raises(WikitextError, match="cannot be parsed"):
        prose("[http://example.org a site]")


PIECES = ["[[", "]]", "[", "]", "{{", "}}", "\n{|", "\n|}", "|", ":", "\n", "''", "=", "<", ">"]
PIECES += ["<ref>", "</ref>", "<!--", "-->", "&", "#", ";", "http://a", "Category:", "word", " "]
PIECES += ["{{convert|", "{{bio|", "{{formatnum:", "'''", "<nowiki>", "</nowiki>"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_prose_before_any_markup_survives(markup):
    text, found = read_wikitext(f"The lead.\n{markup}", ITALIAN)
    assert text.split("\n")[0] == "The lead."
    assert all(name == name.strip() and "\n" not in name for name in found)
