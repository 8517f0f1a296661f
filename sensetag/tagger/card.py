"""Writes the card that tells people what a stored model is."""

from sensetag.core.storage import Draft


def write_card(draft: Draft, notes: str) -> None:
    settings = draft.settings
    facts = {
        "system": settings["system"],
        "language": settings["language"],
        "reads": ", ".join(settings["columns"]),
        "pos_tagset": settings["pos_tagset"],
        "classes": len(settings["classes"]),
        **draft.provenance,
    }
    rows = [
        f"| {name.replace('_', ' ')} | {_cell(value)} |"
        for name, value in facts.items()
        if value is not None
    ]
    card = ["# A sensetag tagger", "", "| | |", "|---|---|", *rows, "", notes]
    (draft.folder / "README.md").write_text("\n".join(card).rstrip() + "\n", encoding="utf-8")


def _cell(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_cell(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    # File names are the user's text, and stay text.
    return "".join(f"\\{sign}" if sign in "\\|<>[]`*" else sign for sign in str(value)).replace(
        "\n", " "
    )
