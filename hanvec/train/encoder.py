"""Static word vectors from a contextual encoder (after Bommasani, Davis and Cardie, 2020).

Each word goes through the encoder alone. Its vector is the mean over its own tokens and over all layers:
the early layers know its characters, and the late ones its meaning. PCA then cuts that to `size`.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from hanvec.errors import HanvecError, warn
from hanvec.parallel import workers
from hanvec.progress import progress
from hanvec.train.checkpoint import Checkpoint

BATCH = 256
# A word's tokens past this many are ignored: no real word has so many, and encoders have a limit.
MOST_TOKENS = 64


def distil(encoder: str | Path, words: list[str], size: int, checkpoint: Checkpoint) -> np.ndarray:
    """A row for each of `words`. `encoder` is a name on the Hugging Face Hub, or a folder."""
    import torch
    from threadpoolctl import threadpool_limits

    tokenizer, network = _load(encoder)
    width = network.config.hidden_size
    if size > width:
        raise HanvecError(f"size is {size}, but the encoder {encoder} has only {width} dimensions")
    tokens = tokenizer(words, truncation=True, max_length=MOST_TOKENS, return_special_tokens_mask=True)
    ids, special = tokens["input_ids"], tokens["special_tokens_mask"]
    _check_known(encoder, words, [tokenizer.unk_token_id in row for row in ids])

    # Words of one length go together, so nothing is padded.
    lengths = np.array([len(row) for row in ids])
    alike = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
    batches = [rows[first : first + BATCH] for rows in alike for first in range(0, len(rows), BATCH)]
    vectors = np.zeros((len(words), width), np.float32)
    done = checkpoint.restore([vectors])

    def encode(rows: np.ndarray) -> np.ndarray:
        given = torch.tensor([ids[row] for row in rows], device=network.device)
        own = 1 - torch.tensor([special[row] for row in rows], device=network.device)[..., None]
        with torch.inference_mode():
            layers = network(given, torch.ones_like(given), output_hidden_states=True).hidden_states[1:]
            return ((torch.stack(layers).mean(0) * own).sum(1) / own.sum(1).clamp(min=1)).cpu().numpy()

    # One thread a batch: a batch split among threads would have other sums on another number of them.
    torch.set_num_threads(1)
    threads = workers() if network.device.type == "cpu" else 1
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        with progress("bert", len(words), "words", sum(map(len, batches[:done]))) as advance:
            for step, encoded in enumerate(pool.map(encode, batches[done:]), done):
                vectors[batches[step]] = encoded
                advance(len(encoded))
                checkpoint.offer(step + 1, [vectors])
        return principal_components(vectors, size)


def principal_components(vectors: np.ndarray, size: int) -> np.ndarray:
    vectors -= vectors.mean(axis=0, dtype=np.float64)
    axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64)).eigenvectors[:, ::-1][:, :size]
    # An axis's sign is arbitrary: fix it, so that it does not depend on the LAPACK build.
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(size)])
    return vectors @ axes.astype(np.float32)


def _load(encoder: str | Path) -> tuple[Any, Any]:
    import torch
    import transformers

    # Its report on unused weights, such as a masked-word head, reads like a fault.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(encoder, trust_remote_code=False)
        network = transformers.AutoModel.from_pretrained(
            encoder, trust_remote_code=False, dtype=torch.float32
        )
    except Exception as error:  # the Hub's client, the tokenizers and safetensors each have their own kinds
        reason = str(error).strip().partition("\n")[0]
        raise HanvecError(f"cannot load the encoder {encoder}: {reason}") from None
    if network.config.is_encoder_decoder:
        network = network.get_encoder()
    return tokenizer, network.to("cuda" if torch.cuda.is_available() else "cpu").eval()


def _check_known(encoder: str | Path, words: list[str], unknown: list[bool]) -> None:
    strange = [word for word, flag in zip(words, unknown, strict=True) if flag]
    account = (
        f"{len(strange):,} of {len(words):,} words have characters that it lacks ({' '.join(strange[:5])})"
    )
    if len(strange) > len(words) / 2:
        raise HanvecError(
            f"the encoder {encoder} cannot read this corpus: {account}. Choose one for Chinese."
        )
    if strange:
        warn(f"the encoder {encoder} gives some poor vectors: {account}")
