"""word2vec's loss on a fixed sample of the corpus, which makes epochs and engines comparable.

A sum kept while training would flatter the early epochs, whose large steps fit each chunk as it goes by.
gensim's own is also one thread's, in a float32 that stops growing on any real corpus.
"""

from collections.abc import Callable, Sequence

import numpy as np

from hanvec.corpus.encoded import EncodedCorpus, Vocabulary
from hanvec.train.settings import ModelSettings
from hanvec.train.word2vec.chunks import NO_WORD, Chunk, divide
from hanvec.train.word2vec.sampler import noise_mass
from hanvec.train.word2vec.windows import keep_chances

# Up to this many places in each of this many stretches of this many tokens.
PLACES, STRETCHES, STRETCH = 100, 25, 20_000
# For each centre word: the rows of the output matrix that predict it, and 1, -1 or 0 for each.
Outputs = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class Sample:
    def __init__(
        self,
        settings: ModelSettings,
        corpus: EncodedCorpus,
        vocabulary: Vocabulary,
        outputs: Outputs | None = None,
    ) -> None:
        """Draw the sample. Without `outputs`, the loss is that of negative sampling."""
        random, keep = np.random.RandomState(settings.seed), keep_chances(vocabulary.seen, settings.sample)
        spans, mass = divide(corpus, STRETCH), noise_mass(vocabulary.seen).cumsum()
        self._parts = []
        for span in spans[:: -(-len(spans) // STRETCHES)]:
            chunk = Chunk.read(corpus, vocabulary, span).subsampled(keep, random)
            positions = random.permutation(len(chunk.words))[: max(5 * PLACES // max(settings.window, 5), 5)]
            centres, contexts = chunk.windows(positions, settings.window, random)
            if outputs:
                rows, signs = outputs(centres)
            else:
                noise = mass.searchsorted(random.rand(len(centres), settings.negative) * mass[-1])
                rows = np.column_stack([centres, noise])
                signs = np.column_stack([np.ones(len(centres)), -1.0 * (noise != centres[:, None])])
            self._parts.append((contexts, rows, signs))
        self._cbow = settings.algorithm == "cbow"

    def measure(self, vectors: Sequence[np.ndarray], context: Sequence[np.ndarray]) -> tuple[float, float]:
        """Return the mean loss of a prediction, and that of a blind guess. The matrices come in shards."""
        loss = choices = predictions = 0.0
        for contexts, rows, signs in self._parts:
            used = (contexts != NO_WORD)[:, :, None]
            inputs = np.dstack([shard[contexts] for shard in vectors])
            outputs = np.dstack([shard[rows] for shard in context])
            with np.errstate(all="ignore"):
                scores = np.einsum("pwd,pod->pwo", inputs, outputs).astype(float)
                if self._cbow:
                    scores = (scores * used).sum(axis=1, keepdims=True) / used.sum(axis=1, keepdims=True)
                    used = np.ones((len(rows), 1, 1), bool)
                counted = used & (signs != 0)[:, None]
                loss += np.logaddexp(0, -signs[:, None] * scores)[counted].sum()
            choices, predictions = choices + counted.sum(), predictions + used.sum()
        # Rounded, as NumPy's last bits differ between CPUs and this goes in the model's folder.
        return round(loss / max(predictions, 1), 4), np.log(2) * choices / max(predictions, 1)
