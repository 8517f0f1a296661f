"""The colour of each class, for pages, charts and notebooks."""

import zlib
from collections.abc import Iterable

# A noun's words lie on this share of its colour, which suits both light and dark paper.
TINT = 0.4

# Hue alone cannot separate 45 classes, so lightness and chroma vary too. In OKLab, the tints of any
# two nouns are 0.05 apart, any two verbs 0.13, and any two classes 0.075.
COLOURS = {
    "noun.person": "#fb3e3e",
    "noun.artifact": "#088ffb",
    "noun.act": "#fbc598",
    "noun.cognition": "#6223c5",
    "noun.communication": "#08d7fb",
    "noun.attribute": "#aa8ffb",
    "noun.body": "#a1082c",
    "noun.state": "#aaa186",
    "noun.group": "#bc23a1",
    "noun.time": "#fbe908",
    "noun.location": "#08bc62",
    "noun.substance": "#086b74",
    "noun.object": "#35fbb3",
    "noun.quantity": "#0847c5",
    "noun.event": "#868f08",
    "noun.feeling": "#fb62d7",
    "noun.food": "#fb8608",
    "noun.animal": "#863e08",
    "noun.plant": "#087d08",
    "noun.possession": "#86e01a",
    "noun.phenomenon": "#b3cefb",
    "noun.relation": "#7d59aa",
    "noun.shape": "#47b3aa",
    "noun.Tops": "#747462",
    "noun.process": "#c5f298",
    "noun.motive": "#fb98ce",
    "verb.stative": "#987d8f",
    "verb.communication": "#08a1c5",
    "verb.cognition": "#7462fb",
    "verb.motion": "#08a108",
    "verb.change": "#7dce6b",
    "verb.perception": "#086bbc",
    "verb.social": "#ce0808",
    "verb.possession": "#e0aa08",
    "verb.contact": "#e06b08",
    "verb.creation": "#c550d7",
    "verb.emotion": "#fb478f",
    "verb.body": "#e9a1a1",
    "verb.consumption": "#8f6208",
    "verb.competition": "#aa3e74",
    "verb.weather": "#8fb3fb",
    "adj.all": "#aa7d47",
    "adv.all": "#7486ce",
    "adj.pert": "#08a17d",
    "adj.ppl": "#bc6baa",
}
_SPARE = [colour for name, colour in COLOURS.items() if name.startswith("noun.")]


def class_colours(names: Iterable[str]) -> dict[str, str]:
    """Return the colour of each class, as `#rrggbb`. Up to 26 of a user's own classes all differ.

    >>> class_colours(["noun.food", "DRUG"])["noun.food"]
    '#fb8608'
    """
    colours = {name: COLOURS.get(name, "") for name in names}
    taken = set(colours.values())
    for name in sorted(colours.keys() - COLOURS.keys()):
        # Starting from the name keeps a class's colour from page to page, unless it is taken.
        first = zlib.crc32(name.encode(errors="replace")) % len(_SPARE)
        free = (colour for colour in _SPARE[first:] + _SPARE[:first] if colour not in taken)
        colours[name] = next(free, _SPARE[first])
        taken.add(colours[name])
    return colours
