"""Trains CRFsuite's averaged perceptron for `paper.py`, as a program of its own.

CRFsuite shuffles with the C library's generator, which the whole process shares. It also ignores
write errors, and then crashes on the cut file. Neither should reach the caller's process.

Standard input has one pickle: (sequences, epochs, seed). A sequence is a pair of feature numbers,
shape (tokens, templates), and label numbers, shape (tokens,). Standard output gets a pickle of
each epoch's number, and then one of the feature weights and the transition weights.
"""

import ctypes
import pickle
import sys
import tempfile
from pathlib import Path

import pycrfsuite


def _send(message: object) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.flush()


class _ReportingTrainer(pycrfsuite.Trainer):  # type: ignore[misc]
    def message(self, message: str) -> None:
        if message.startswith("***** Iteration #"):
            _send(int(message.strip("*\n ").partition("#")[2]))


def main() -> None:
    # sklearn-crfsuite works without scikit-learn, whose import would add a second to each training.
    sys.modules["sklearn"] = None  # type: ignore[assignment]
    import sklearn_crfsuite

    sequences, epochs, seed = pickle.load(sys.stdin.buffer)
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).srand(seed + 1)
    path = Path(tempfile.gettempdir(), "chunker")
    chunker = sklearn_crfsuite.CRF(
        algorithm="ap",
        max_iterations=epochs,
        # Stopping at the first faultless epoch would leave the average of the weights behind.
        epsilon=0,
        all_possible_transitions=True,
        model_filename=str(path),
        trainer_cls=_ReportingTrainer,
    )
    # Features and labels go in as decimal strings, since other names can break the read-back.
    chunker.fit(
        (features.astype(str).tolist() for features, _ in sequences),
        (labels.astype(str).tolist() for _, labels in sequences),
    )
    # A model file's bytes 4 to 8 give its size.
    content = path.read_bytes()
    if len(content) < 8 or len(content) != int.from_bytes(content[4:8], "little"):
        sys.exit("its model file was cut short, as on a full disk")
    _send((chunker.state_features_, chunker.transition_features_))


if __name__ == "__main__":
    main()
