"""Writes the card that tells people what a stored similarity model is."""

from sensetag.core.storage import Draft


def write_card(draft: Draft, notes: str) -> None:
    settings, trained = draft.settings, draft.provenance.get("levels", {})
    lines = ["# A sensetag similarity model", ""]
    lines += ["| Level | Rated pairs | Regressor | Measures |", "|---|--:|---|---|"]
    for level, entry in settings["levels"].items():
        facts = trained.get(level, {})
        cells = (
            level,
            facts.get("pairs", ""),
            facts.get("regressor", ""),
            ", ".join(entry["measures"]),
        )
        lines.append(f"| {' | '.join(map(str, cells))} |")
    lines += ["", "It needs WordNet 3.0, and was built on:", ""]
    for part in ("tagger", "space"):
        name, digest = settings[part]["builtin"], settings[part]["hash"]
        place = f"the built-in {part} `{name}`" if name else f"the {part} in `{part}/`"
        lines.append(f"- {place} (hash {digest[:12]})")
    if settings["encoder"]:
        lines.append(f"- the sentence encoder `{settings['encoder'].replace('`', '')}`")
    card = "\n".join([*lines, "", notes]).rstrip()
    (draft.folder / "README.md").write_text(f"{card}\n", encoding="utf-8")
