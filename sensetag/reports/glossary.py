"""What each of the 45 super-senses means, and the hue that marks it on a page."""

from typing import NamedTuple


class Entry(NamedTuple):
    meaning: str
    # Words whose first WordNet sense is in the class.
    examples: str
    # In degrees of OKLCH. Common classes lie far apart.
    hue: int


GLOSSARY = {
    "noun.act": Entry("things that people do", "work, rescue, murder", 55),
    "noun.animal": Entry("animals and their special parts", "horse, crab, hoof", 75),
    "noun.artifact": Entry("things that people make", "boat, rope, kitchen", 250),
    "noun.attribute": Entry("qualities of people and things", "beauty, size, honesty", 320),
    "noun.body": Entry("parts of the body", "hand, throat, blood", 0),
    "noun.cognition": Entry("thought, belief and knowledge", "idea, memory, science", 285),
    "noun.communication": Entry("language, messages and the arts", "word, song, news", 205),
    "noun.event": Entry("things that happen", "accident, miracle, victory", 40),
    "noun.feeling": Entry("emotions and moods", "fear, joy, grief", 350),
    "noun.food": Entry("food and drink", "bread, soup, coffee", 65),
    "noun.group": Entry("groups and institutions", "family, army, fleet", 305),
    "noun.location": Entry("places, regions and directions", "city, harbour, Italy", 150),
    "noun.motive": Entry("what drives someone to act", "reason, urge, incentive", 335),
    "noun.object": Entry("natural things without life", "river, stone, moon", 180),
    "noun.person": Entry("people, by name or by role", "sailor, mother, Darwin", 22),
    "noun.phenomenon": Entry("weather and other natural forces", "wind, fog, gravity", 225),
    "noun.plant": Entry("plants and fungi", "tree, fern, moss", 135),
    "noun.possession": Entry("money, property and payments", "money, tax, wage", 110),
    "noun.process": Entry("gradual natural change", "growth, decay, erosion", 165),
    "noun.quantity": Entry("amounts and units", "mile, dozen, litre", 270),
    "noun.relation": Entry("how things stand to each other", "ratio, kinship, part", 295),
    "noun.shape": Entry("forms in space", "circle, curve, angle", 190),
    "noun.state": Entry("conditions that last", "health, freedom, poverty", 120),
    "noun.substance": Entry("materials and chemicals", "water, iron, tar", 215),
    "noun.time": Entry("times, dates and periods", "morning, year, Monday", 95),
    "noun.Tops": Entry("the most general nouns of all", "entity, organism, living thing", 260),
    "verb.body": Entry("bodily care and functions", "sleep, breathe, laugh", 0),
    "verb.change": Entry("becoming or making different", "improve, melt, increase", 130),
    "verb.cognition": Entry("thinking, knowing and judging", "know, remember, decide", 290),
    "verb.communication": Entry("speaking, asking and signalling", "say, ask, promise", 215),
    "verb.competition": Entry("fighting and playing", "fight, win, compete", 30),
    "verb.consumption": Entry("eating, drinking and using", "eat, drink, use", 65),
    "verb.contact": Entry("touching, hitting and fastening", "touch, tie, dig", 48),
    "verb.creation": Entry("making and performing", "build, invent, paint", 315),
    "verb.emotion": Entry("feeling and stirring feelings", "love, fear, annoy", 350),
    "verb.motion": Entry("moving and travelling", "walk, swim, arrive", 160),
    "verb.perception": Entry("seeing, hearing and sensing", "see, hear, smell", 255),
    "verb.possession": Entry("having, giving and getting", "buy, own, lend", 105),
    "verb.social": Entry("acting in society, law and work", "marry, elect, help", 15),
    "verb.stative": Entry("being and relating", "be, contain, resemble", 85),
    "verb.weather": Entry("what the sky does", "rain, snow, drizzle", 235),
    "adj.all": Entry("adjectives that describe", "cold, old, happy", 70),
    "adj.pert": Entry("adjectives for 'to do with' a noun", "naval, dental, lunar", 150),
    "adj.ppl": Entry("a few adjectives made from participles", "elapsed, parked, sought", 330),
    "adv.all": Entry("adverbs", "slowly, never, very", 260),
}
