"""Builds the built-in similarity models `classic` and `encoder`.

    python recipes/similarity.py DATA --work work

Run it again whenever `en`, `en-window` or the rules change. It needs WordNet and the `encoder`
extra.
"""

import argparse
from pathlib import Path

from similarity_data import MODELS, Data, add_arguments

from sensetag.core.storage import BUILTIN
from sensetag.similarity.training import build_model

ENCODER_ROW = (
    "| all-mpnet-base-v2 (Sentence Transformers) | Encoder, downloaded on first use | "
    "[Apache 2.0](https://www.apache.org/licenses/LICENSE-2.0) |\n"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_arguments(parser)
    parser.add_argument("-o", "--output", type=Path, default=BUILTIN)
    parser.add_argument("--only", choices=MODELS, help="build one of the two")
    options = parser.parse_args()

    data = Data(options.data, options.work)
    rated = data.training()
    card = (Path(__file__).parent / "cards/similarity.md").read_text("utf-8")
    # `encoder` goes first, since its measures include those of `classic`.
    names = [options.only] if options.only else reversed(MODELS)
    for name in names:
        notes = card if name == "encoder" else card.replace(ENCODER_ROW, "")
        model = build_model(data.examples(name, rated), data.resources)
        model.save(options.output / name, notes, self_contained=False)


if __name__ == "__main__":
    main()
