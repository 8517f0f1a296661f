"""Writes a miniature WordNet, and its Italian words, in the files and folders that NLTK reads."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from sensetag.corpora.labels import SUPERSENSES

# name | super-sense | lemmas, each with its tag count | gloss | pointers | Italian lemmas
# A lemma's senses are numbered in the order of these rows. `&` makes an adjective a satellite.
SYNSETS = """
thing | noun.Tops | entity:5 thing:3 | whatever there is | | cosa
animal | noun.Tops | animal:9 | a living thing that moves and feeds | @thing | animale
person | noun.Tops | person:20 | a human being | @thing | persona
place | noun.Tops | place:8 location:2 | a point or area on the land | @thing | luogo
dog | noun.animal | dog:40 hound:2 | a pet animal that barks; "the dog barked" | @animal | cane
puppy | noun.animal | puppy:2 | a young dog | @dog | cucciolo
cat | noun.animal | cat:18 | a pet animal that purrs and hunts mice | @animal | gatto
mouse | noun.animal | mouse:14 | a small animal with a long tail that eats cheese | @animal | topo
device | noun.artifact | device:4 | a machine made for a task | @thing | dispositivo
computer | noun.artifact | computer:6 | a machine with a screen that runs software | @device | computer
pointer | noun.artifact | mouse:0 | a device that moves a pointer on a computer screen | @device #computer | mouse
car | noun.artifact | car:30 automobile:5 | a machine with wheels for the road | @device | auto macchina
food | noun.food | food:12 | what a person or an animal eats | @thing | cibo
cheese | noun.food | cheese:3 | food made from milk | @food | formaggio
sausage | noun.food | hot_dog:1 dog:0 | a sausage in a bread roll | @food | salsiccia
group | noun.Tops | group:15 | several people or things together | @thing | gruppo
jury | noun.group | jury:10 | the people who decide a case in court | @group | giuria
lender | noun.group | bank:20 | a firm that keeps money and gives loans | @group | banca
shore | noun.object | bank:15 shore:4 | the land beside the water of a river | @place | riva
river | noun.object | river:11 | a wide stream of water | @place | fiume
money | noun.possession | money:25 cash:4 | coins and notes to pay with | @thing | denaro soldi
loan | noun.possession | loan:6 | money that a bank lends | @money | prestito
mayor | noun.person | mayor:5 | the person who leads a city | @person | sindaco
postman | noun.person | postman:1 | a person who brings letters | @person | postino
physicist | noun.person | physicist:2 | a person who studies matter and energy | @person | fisico
city | noun.location | city:22 | a large town | @place | città
new_york | noun.location | New_York:12 | a large city in America | @icity | New_York
rind | noun.plant | bark:3 | the skin of a tree | @thing | corteccia
outing | noun.act | run:4 | a spell of going fast on foot | @thing | corsa
day | noun.time | day:30 | the time from one sunrise to the next | @thing | giorno
be | verb.stative | be:90 | have a quality or a place | | essere
say | verb.communication | say:80 tell:20 | put into words | | dire
praise | verb.communication | praise:5 | say good things about | @say | lodare
bark | verb.communication | bark:2 | make the sound of a dog | @say +dog | abbaiare
go | verb.motion | go:60 move:25 | change place | | andare
run | verb.motion | run:35 | go fast on foot | @go +outing | correre
chase | verb.motion | chase:4 dog:1 | run after an animal or a person | @go | inseguire
manage | verb.social | run:12 manage:8 | lead a firm or a city | | gestire
quit | verb.social | give_up:7 quit:3 | stop trying | | rinunciare
give | verb.possession | give:50 | hand a thing to a person | | dare
lend | verb.possession | lend:4 loan:1 | give money for a time | @give +loan | prestare
eat | verb.consumption | eat:30 | take in food | | mangiare
see | verb.perception | see:55 | notice with the eyes | | vedere
big | adj.all | big:30 large:25 | of more than usual size | !small | grande
small | adj.all | small:28 little:20 | of less than usual size | | piccolo
huge | adj.all | huge:6 | very big | &big | enorme
good | adj.all | good:45 | as one would wish | | buono
civic | adj.pert | civic:1 | of a city | \\city | civico
quickly | adv.all | quickly:9 fast:4 | with speed | | velocemente
little | adv.all | little:6 | not much | | poco
"""  # noqa: E501
IRREGULAR = {
    "noun": ["mice mouse", "people person", "postmen postman"],
    "verb": [
        "ate eat",
        "gave give",
        "is be",
        "ran run",
        "said say",
        "saw see",
        "was be",
        "went go",
    ],
    "adj": ["better good", "bigger big"],
    "adv": ["faster fast"],
}

FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
INVERSES = {"@i": "~i", "@": "~", "#": "%p", "+": "+", "!": "!", "&": "&", "\\": None}
# These relations hold between the first words of two synsets, and the others between the wholes.
ENDS = dict.fromkeys("+!\\", "0101")
HEADER = "  1 A miniature in the format of WordNet 3.0 Copyright nobody\n"


@dataclass
class Synset:
    supersense: str
    counts: dict[str, int]
    gloss: str
    italian: list[str]
    pointers: list = field(default_factory=list)
    head: "Synset | None" = None
    offset: int = 0

    @property
    def pos(self):
        return next(pos for pos, name in FILES.items() if self.supersense.startswith(name))

    @property
    def type(self):
        return "s" if self.head else self.pos

    def line(self):
        words = " ".join(f"{lemma} 0" for lemma in self.counts)
        pointers = "".join(
            f" {symbol} {other.offset:08} {other.pos} {ENDS.get(symbol, '0000')}"
            for symbol, other in self.pointers
        )
        frames = " 01 + 02 00" if self.pos == "v" else ""
        return (
            f"{self.offset:08} {SUPERSENSES.index(self.supersense):02} {self.type} "
            f"{len(self.counts):02x} {words} {len(self.pointers):03}{pointers}{frames} "
            f"| {self.gloss}  \n"
        )

    def key(self, lemma):
        head = f"{next(iter(self.head.counts))}:00" if self.head else ":"
        kind = "nvars".index(self.type) + 1
        return f"{lemma.lower()}%{kind}:{SUPERSENSES.index(self.supersense):02}:00:{head}"


def parse_synsets():
    rows = [[cell.strip() for cell in row.split("|")] for row in SYNSETS.strip().splitlines()]
    synsets = {}
    for name, supersense, lemmas, gloss, _, italian in rows:
        counts = {lemma: int(count) for lemma, count in (x.split(":") for x in lemmas.split())}
        synsets[name] = Synset(supersense, counts, gloss, italian.split())
    for name, _, _, _, pointers, _ in rows:
        for pointer in pointers.split():
            symbol = next(symbol for symbol in INVERSES if pointer.startswith(symbol))
            source, target = synsets[name], synsets[pointer.removeprefix(symbol)]
            source.pointers.append(("#p" if symbol == "#" else symbol, target))
            if INVERSES[symbol]:
                target.pointers.append((INVERSES[symbol], source))
            if symbol == "&":
                source.head = target
    # A synset's offset is its line's place in its file. Offsets have a fixed width.
    ends = dict.fromkeys(FILES, len(HEADER))
    for synset in synsets.values():
        synset.offset = ends[synset.pos]
        ends[synset.pos] += len(synset.line())
    return list(synsets.values())


def build(root: Path) -> None:
    """Fill `root` so that it can be an entry of `nltk.data.path`."""
    synsets = parse_synsets()
    senses = defaultdict(list)
    for synset in synsets:
        for lemma, count in synset.counts.items():
            senses[lemma.lower(), synset.pos].append((synset, count))

    files = defaultdict(list)
    for pos, name in FILES.items():
        files[f"data.{name}"] = [HEADER, *(each.line() for each in synsets if each.pos == pos)]
        files[f"index.{name}"] = [HEADER]
        files[f"{name}.exc"] = [f"{line}\n" for line in IRREGULAR[name]]
    for (lemma, pos), entries in sorted(senses.items()):
        offsets = " ".join(f"{synset.offset:08}" for synset, _ in entries)
        size = len(entries)
        files[f"index.{FILES[pos]}"].append(f"{lemma} {pos} {size} 0 {size} {size} {offsets}  \n")
        for number, (synset, count) in enumerate(entries, 1):
            key = synset.key(lemma)
            files["index.sense"].append(f"{key} {synset.offset:08} {number} {count}\n")
            files["cntlist.rev"].append(f"{key} {number} {count}\n")
    files["index.sense"].sort()
    files["cntlist.rev"].sort()
    for number, name in enumerate(SUPERSENSES):
        category = list(FILES.values()).index(name.partition(".")[0]) + 1
        files["lexnames"].append(f"{number:02}\t{name}\t{category}\n")

    paths = {root / "corpora/wordnet" / name: lines for name, lines in files.items()}
    paths[root / "corpora/omw-1.4/ita/wn-data-ita.tab"] = [
        "# Miniature\tita\tnone\tMIT\n",
        *(
            f"{synset.offset:08}-{synset.pos}\tita:lemma\t{lemma.replace('_', ' ')}\n"
            for synset in synsets
            for lemma in synset.italian
        ),
    ]
    for path, lines in paths.items():
        path.parent.mkdir(mode=0o755, parents=True, exist_ok=True)
        path.write_text("".join(lines), encoding="utf-8", newline="")
        # NLTK refuses files that a group may write.
        path.chmod(0o644)
