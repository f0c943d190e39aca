"""The ways in which any training can fail."""

from hanvec.errors import HanvecError
from hanvec.train.checkpoint import Checkpoint


def diverged(rate: float, epoch: int, checkpoint: Checkpoint) -> HanvecError:
    """Return the error for `epoch`, counted from 0, and delete the checkpoint, which would diverge again."""
    checkpoint.clear()
    return HanvecError(
        f"training diverged in epoch {epoch + 1}: learning_rate {rate:g} is too high. No model was written."
    )


def no_pairs() -> HanvecError:
    """Return the error for a corpus in which no word has a context."""
    return HanvecError(
        "the train stage has nothing to learn from: no paragraph holds two words of the vocabulary."
    )
