"""The networks that sensetag 0.1.0 stored. They tag, and adapt, as any other network."""

import numpy as np

from sensetag.core.arrays import Integers
from sensetag.tagger.features.batch import Batch
from sensetag.tagger.systems.cnn.network import Network


class AllTokenNetwork(Network):
    """Its near layer has a row for every token, and its far layer reads three whole rows."""

    far_window = ((-2, 0), (-2, 1), (0, 0), (0, 1), (2, 0), (2, 1))

    def near_tokens(self, batch: Batch, content: Integers) -> tuple[Integers, Integers]:
        sentences = np.unique(batch.starts.searchsorted(content, side="right") - 1)
        tokens = batch.tokens_of(sentences)
        return tokens, tokens.searchsorted(content)


load = AllTokenNetwork.read
