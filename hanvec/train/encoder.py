"""Static word vectors from a contextual encoder (after Bommasani, Davis and Cardie, 2020).

Each word goes through the encoder alone. Its vector is the mean over its own tokens and over all layers:
the early layers know its characters, and the late ones its meaning.
"""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from hanvec.errors import HanvecError, warn
from hanvec.parallel import workers
from hanvec.train.cache import cached

BATCH = 256  # tokens
# A word's tokens past this many are ignored: no real word has so many, and encoders have a limit.
MOST_TOKENS = 64
Tokens = list[int]  # a word as the encoder reads it


class Encoder:
    def __init__(self, name: str | Path, with_last: bool = False) -> None:
        """Load the encoder `name`, a name on the Hugging Face Hub, or a folder.

        If `with_last`, each vector is followed by a second: the mean of the last layer over all the tokens,
        which is what a sentence encoder is trained to give.
        """
        self.name, self._with_last = name, with_last
        self._tokenizer, self._network = _load(name)
        self._special = self._tokens([""])[0]  # such as [CLS] and [SEP]
        self.width: int = self._network.config.hidden_size

    def vectors(self, words: list[str], cache: Path) -> tuple[np.ndarray, np.ndarray]:
        """Return a row for each word, and whether the encoder has all of the word's characters."""
        tokens = self._tokens(words)
        readable = np.array([self._tokenizer.unk_token_id not in word for word in tokens])
        _check_readable(self.name, words, readable)
        width = self.width * (1 + self._with_last)
        return cached(self._encode, tokens, width, cache / self._fingerprint), readable

    def _tokens(self, words: list[str]) -> list[Tokens]:
        tokens: list[Tokens] = []
        # The tokenizer's own records take kilobytes a word, so it gets only so many at a time.
        for start in range(0, len(words), 10_000):
            some = words[start : start + 10_000]
            tokens += self._tokenizer(some, truncation=True, max_length=MOST_TOKENS)["input_ids"]
        return tokens

    @cached_property
    def _fingerprint(self) -> str:
        """A digest of the weights and of one output, which another library or processor may change."""
        digest = hashlib.sha256(self._encode(self._tokens(["中华人民共和国"])).data)
        for weights in self._network.parameters():
            digest.update(weights.detach().cpu().contiguous().numpy().data)
        return digest.hexdigest()[:16]

    def _encode(self, words: list[Tokens]) -> np.ndarray:
        import torch

        batches = []
        for length, group in groupby(words, len):
            alike, height = list(group), BATCH // length
            batches += [alike[top : top + height] for top in range(0, len(alike), height)]
        # One thread a batch: a batch split among threads would have other sums on another number of them.
        torch.set_num_threads(1)
        threads = workers() if self._network.device.type == "cpu" else 1
        with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
            return np.concatenate(list(pool.map(self._encode_batch, batches)))

    def _encode_batch(self, words: list[Tokens]) -> np.ndarray:
        import torch

        # Every batch of this length has one shape, so that a word's bytes do not depend on its company.
        filled = words + words[:1] * (BATCH // len(words[0]) - len(words))
        ids = torch.tensor(filled, device=self._network.device)
        own = ~torch.isin(ids, torch.tensor(self._special, device=ids.device))[..., None]
        with torch.inference_mode():
            layers = self._network(ids, torch.ones_like(ids), output_hidden_states=True).hidden_states[1:]
            vectors = (torch.stack(layers).mean(0) * own).sum(1) / own.sum(1).clamp(min=1)
            if self._with_last:
                vectors = torch.cat([vectors, layers[-1].mean(1)], 1)
            return np.asarray(vectors[: len(words)].cpu().numpy())


def distil(name: str | Path, words: list[str], size: int, cache: Path) -> np.ndarray:
    """Return the encoder's vector for each of `words`, cut to `size` by PCA."""
    encoder = Encoder(name)
    if size > encoder.width:
        raise HanvecError(f"size is {size}, but the encoder {name} has only {encoder.width} dimensions")
    vectors, _ = encoder.vectors(words, cache)
    with threadpool_limits(1):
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


def _check_readable(encoder: str | Path, words: list[str], readable: np.ndarray) -> None:
    strange = [words[row] for row in np.flatnonzero(~readable)]
    account = (
        f"{len(strange):,} of {len(words):,} words have characters that it lacks ({' '.join(strange[:5])})"
    )
    if len(strange) > len(words) / 2:
        raise HanvecError(
            f"the encoder {encoder} cannot read this corpus: {account}. Choose one for Chinese."
        )
    if strange:
        warn(f"the encoder {encoder} cannot read every word: {account}")
