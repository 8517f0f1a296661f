"""Languages' names, their two-letter codes, and the codes of the Open Multilingual Wordnet.

A language that ISO 639 gives no two-letter code, such as Asturian, goes by its three letters.
"""

_TABLE = """
    aa:aar:Afar ab:abk:Abkhazian ae:ave:Avestan af:afr:Afrikaans ak:aka:Akan am:amh:Amharic
    an:arg:Aragonese ar:arb:Arabic as:asm:Assamese av:ava:Avaric ay:aym:Aymara az:aze:Azerbaijani
    ba:bak:Bashkir be:bel:Belarusian bg:bul:Bulgarian bi:bis:Bislama bm:bam:Bambara bn:ben:Bengali
    bo:bod:Tibetan br:bre:Breton bs:bos:Bosnian ca:cat:Catalan ce:che:Chechen ch:cha:Chamorro
    co:cos:Corsican cr:cre:Cree cs:ces:Czech cu:chu:Church_Slavonic cv:chv:Chuvash cy:cym:Welsh
    da:dan:Danish de:deu:German dv:div:Dhivehi dz:dzo:Dzongkha ee:ewe:Ewe el:ell:Greek
    en:eng:English eo:epo:Esperanto es:spa:Spanish et:est:Estonian eu:eus:Basque fa:fas:Persian
    ff:ful:Fulah fi:fin:Finnish fj:fij:Fijian fo:fao:Faroese fr:fra:French fy:fry:Frisian
    ga:gle:Irish gd:gla:Gaelic gl:glg:Galician gn:grn:Guarani gu:guj:Gujarati gv:glv:Manx
    ha:hau:Hausa he:heb:Hebrew hi:hin:Hindi ho:hmo:Hiri_Motu hr:hrv:Croatian ht:hat:Haitian
    hu:hun:Hungarian hy:hye:Armenian hz:her:Herero ia:ina:Interlingua id:ind:Indonesian
    ie:ile:Interlingue ig:ibo:Igbo ii:iii:Nuosu ik:ipk:Inupiaq io:ido:Ido is:isl:Icelandic
    it:ita:Italian iu:iku:Inuktitut ja:jpn:Japanese jv:jav:Javanese ka:kat:Georgian kg:kon:Kongo
    ki:kik:Kikuyu kj:kua:Kuanyama kk:kaz:Kazakh kl:kal:Kalaallisut km:khm:Khmer kn:kan:Kannada
    ko:kor:Korean kr:kau:Kanuri ks:kas:Kashmiri ku:kur:Kurdish kv:kom:Komi kw:cor:Cornish
    ky:kir:Kyrgyz la:lat:Latin lb:ltz:Luxembourgish lg:lug:Ganda li:lim:Limburgan ln:lin:Lingala
    lo:lao:Lao lt:lit:Lithuanian lu:lub:Luba-Katanga lv:lav:Latvian mg:mlg:Malagasy
    mh:mah:Marshallese mi:mri:Maori mk:mkd:Macedonian ml:mal:Malayalam mn:mon:Mongolian
    mr:mar:Marathi ms:zsm:Malay mt:mlt:Maltese my:mya:Burmese na:nau:Nauru nb:nob:Bokmål
    nd:nde:North_Ndebele ne:nep:Nepali ng:ndo:Ndonga nl:nld:Dutch nn:nno:Nynorsk no:nor:Norwegian
    nr:nbl:South_Ndebele nv:nav:Navajo ny:nya:Nyanja oc:oci:Occitan oj:oji:Ojibwa om:orm:Oromo
    or:ori:Oriya os:oss:Ossetian pa:pan:Punjabi pi:pli:Pali pl:pol:Polish ps:pus:Pashto
    pt:por:Portuguese qu:que:Quechua rm:roh:Romansh rn:run:Rundi ro:ron:Romanian ru:rus:Russian
    rw:kin:Kinyarwanda sa:san:Sanskrit sc:srd:Sardinian sd:snd:Sindhi se:sme:Northern_Sami
    sg:sag:Sango sh:hbs:Serbo-Croatian si:sin:Sinhala sk:slk:Slovak sl:slv:Slovene sm:smo:Samoan
    sn:sna:Shona so:som:Somali sq:als:Albanian sr:srp:Serbian ss:ssw:Swati st:sot:Southern_Sotho
    su:sun:Sundanese sv:swe:Swedish sw:swa:Swahili ta:tam:Tamil te:tel:Telugu tg:tgk:Tajik
    th:tha:Thai ti:tir:Tigrinya tk:tuk:Turkmen tl:tgl:Tagalog tn:tsn:Tswana to:ton:Tonga
    tr:tur:Turkish ts:tso:Tsonga tt:tat:Tatar tw:twi:Twi ty:tah:Tahitian ug:uig:Uyghur
    uk:ukr:Ukrainian ur:urd:Urdu uz:uzb:Uzbek ve:ven:Venda vi:vie:Vietnamese vo:vol:Volapük
    wa:wln:Walloon wo:wol:Wolof xh:xho:Xhosa yi:yid:Yiddish yo:yor:Yoruba za:zha:Zhuang
    zh:cmn:Chinese zu:zul:Zulu
"""
_ROWS = [row.split(":") for row in _TABLE.split()]
# ISO 639-3 has one code for a group of dialects and another for its standard form.
_ALIASES = "ara:ar sqi:sq zho:zh msa:ms swh:sw pes:fa ekk:et lvs:lv no:nb nor:nb norwegian:nb"

NAMES = {code: name.replace("_", " ") for code, _, name in _ROWS}
OMW_CODES = {code: omw_code for code, omw_code, _ in _ROWS}
_CODES = {key.lower(): row[0] for row in _ROWS for key in row}
_CODES |= dict(pair.split(":") for pair in _ALIASES.split())

_UNSPACED = "zh ja th lo km my bo dz ii yue wuu nan hak gan cdo lzh ryu shn mnw nod tts khb"


def two_letter_code(language: str) -> str:
    """Return the code of a language, given any code or its name. An unknown one stays as it is.

    >>> [two_letter_code(each) for each in ("spa", "ita_iwn", "pt-BR", "German", "ast")]
    ['es', 'it', 'pt', 'de', 'ast']
    """
    key = language.strip().lower().replace(" ", "_")
    first_part = key.replace("-", "_").partition("_")[0]
    return _CODES.get(key) or _CODES.get(first_part, first_part)


def has_spaces(language: str) -> bool:
    """Return whether a language is written with spaces between its words, as the tokeniser needs.

    >>> has_spaces("es"), has_spaces("jpn")
    (True, False)
    """
    return two_letter_code(language) not in _UNSPACED.split()
