from sensetag.corpora.text.languages.codes import OMW_CODES, has_spaces, two_letter_code

OMW = """als:sq arb:ar bul:bg cat:ca cmn:zh dan:da ell:el eus:eu fin:fi fra:fr glg:gl heb:he hrv:hr
    ind:id isl:is ita:it jpn:ja lit:lt nld:nl nno:nn nob:nb pol:pl por:pt ron:ro slk:sk slv:sl
    spa:es swe:sv tha:th zsm:ms deu:de cym:cy"""


def test_wordnet_codes_go_both_ways():
    for omw_code, code in (pair.split(":") for pair in OMW.split()):
        assert (two_letter_code(omw_code), OMW_CODES[code]) == (code, omw_code)


def test_languages_without_spaces():
    unspaced = [pair[:3] for pair in OMW.split() if not has_spaces(pair[:3])]
    assert unspaced == ["cmn", "jpn", "tha"]
