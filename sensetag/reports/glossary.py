"""What each of the 45 super-senses means."""

from typing import NamedTuple


class Gloss(NamedTuple):
    """What a class means, and some words whose first WordNet sense is in it."""

    meaning: str
    examples: str


GLOSSARY = {
    "noun.act": Gloss("things that people do", "work, rescue, murder"),
    "noun.animal": Gloss("animals and their special parts", "horse, crab, hoof"),
    "noun.artifact": Gloss("things that people make", "boat, rope, kitchen"),
    "noun.attribute": Gloss("qualities of people and things", "beauty, size, honesty"),
    "noun.body": Gloss("parts of the body", "hand, throat, blood"),
    "noun.cognition": Gloss("thought, belief and knowledge", "idea, memory, science"),
    "noun.communication": Gloss("language, messages and the arts", "word, song, news"),
    "noun.event": Gloss("things that happen", "accident, miracle, victory"),
    "noun.feeling": Gloss("emotions and moods", "fear, joy, grief"),
    "noun.food": Gloss("food and drink", "bread, soup, coffee"),
    "noun.group": Gloss("groups and institutions", "family, army, fleet"),
    "noun.location": Gloss("places, regions and directions", "city, harbour, Italy"),
    "noun.motive": Gloss("what drives someone to act", "reason, urge, incentive"),
    "noun.object": Gloss("natural things without life", "river, stone, moon"),
    "noun.person": Gloss("people, by name or by role", "sailor, mother, Darwin"),
    "noun.phenomenon": Gloss("weather and other natural forces", "wind, fog, gravity"),
    "noun.plant": Gloss("plants and fungi", "tree, fern, moss"),
    "noun.possession": Gloss("money, property and payments", "money, tax, wage"),
    "noun.process": Gloss("gradual natural change", "growth, decay, erosion"),
    "noun.quantity": Gloss("amounts and units", "mile, dozen, litre"),
    "noun.relation": Gloss("how things stand to each other", "ratio, kinship, part"),
    "noun.shape": Gloss("forms in space", "circle, curve, angle"),
    "noun.state": Gloss("conditions that last", "health, freedom, poverty"),
    "noun.substance": Gloss("materials and chemicals", "water, iron, tar"),
    "noun.time": Gloss("times, dates and periods", "morning, year, Monday"),
    "noun.Tops": Gloss("the most general nouns of all", "entity, organism, living thing"),
    "verb.body": Gloss("bodily care and functions", "sleep, breathe, laugh"),
    "verb.change": Gloss("becoming or making different", "improve, melt, increase"),
    "verb.cognition": Gloss("thinking, knowing and judging", "know, remember, decide"),
    "verb.communication": Gloss("speaking, asking and signalling", "say, ask, promise"),
    "verb.competition": Gloss("fighting and playing", "fight, win, compete"),
    "verb.consumption": Gloss("eating, drinking and using", "eat, drink, use"),
    "verb.contact": Gloss("touching, hitting and fastening", "touch, tie, dig"),
    "verb.creation": Gloss("making and performing", "build, invent, paint"),
    "verb.emotion": Gloss("feeling and stirring feelings", "love, fear, annoy"),
    "verb.motion": Gloss("moving and travelling", "walk, swim, arrive"),
    "verb.perception": Gloss("seeing, hearing and sensing", "see, hear, smell"),
    "verb.possession": Gloss("having, giving and getting", "buy, own, lend"),
    "verb.social": Gloss("acting in society, law and work", "marry, elect, help"),
    "verb.stative": Gloss("being and relating", "be, contain, resemble"),
    "verb.weather": Gloss("what the sky does", "rain, snow, drizzle"),
    "adj.all": Gloss("adjectives that describe", "cold, old, happy"),
    "adj.pert": Gloss("adjectives for 'to do with' a noun", "naval, dental, lunar"),
    "adj.ppl": Gloss("a few adjectives made from participles", "elapsed, parked, sought"),
    "adv.all": Gloss("adverbs", "slowly, never, very"),
}
