"""What `linear` with WordNet costs to train on SemCor, beside the peer's averaged perceptron.

python benchmarks/training_cost.py $DATA
"""

import sys
import tempfile
from pathlib import Path

from processes import SENSETAG, measure, print_ratios

PEER = [sys.executable, Path(__file__).with_name("crfsuite_peer.py")]

if __name__ == "__main__":
    corpus = Path(sys.argv[1], "semcor/train.tsv")
    with tempfile.TemporaryDirectory() as folder:
        ours = measure(
            [*SENSETAG, "train", corpus, "--lexicon", "wordnet", "-o", Path(folder, "linear")]
        )
        peer = measure([*PEER, "train", corpus, Path(folder, "peer")])
    print("| Training | Seconds | CPU seconds | Megabytes |\n|---|--:|--:|--:|")
    for name, usage in {"linear": ours, "python-crfsuite": peer}.items():
        print(f"| {name} | {' | '.join(f'{each:.0f}' for each in usage)} |")
    print_ratios({"Speed against the peer, in CPU time": peer.cpu_seconds / ours.cpu_seconds})
