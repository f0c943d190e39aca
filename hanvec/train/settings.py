"""One entry of `models`: what to train, and how."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from hanvec.errors import HanvecError
from hanvec.settings import Encoding, Settings
from hanvec.train.tuning.settings import TuneSettings

# A corpus of at least this many tokens gets the usual number of epochs, and a smaller one
# proportionally more, up to `EXTRA_EPOCHS` more.
LARGE_CORPUS = 10_000_000
EXTRA_EPOCHS = 15
# Past this many tokens, the epochs of a model with characters fall with the square root of the size.
HUGE_CORPUS = 30_000_000
# The folder, in a model's working folder, that keeps what the encoder gave for each word.
ENCODED_WORDS = "encoded-words"

# What each of these keys may hold that is no path: a registry's address, or a name on the Hub.
_PUBLIC_NAMES = {
    "vectors": re.compile(""),
    "init_from": re.compile("models:/.*"),
    "encoder": re.compile(r"\w[\w.-]*/[\w.-]+", re.ASCII),
}
_FUSING = {"encoder", "encoder_weight", "encoder_words"}
_COMMON = {
    "algorithm",
    "engine",
    "size",
    "window",
    "min_count",
    "epochs",
    "learning_rate",
    "seed",
    "init_from",
    "characters",
    "pooling",
    *_FUSING,
}
_WORD2VEC = _COMMON | {"loss", "negative", "sample"}
_KEYS = {
    "skipgram": _WORD2VEC,
    "cbow": _WORD2VEC | {"divide_gradient"},
    "glove": _COMMON | {"x_max", "alpha"},
    "bert": {"algorithm", "size", "min_count", "encoder", "characters", "pooling"},
    "imported": {"algorithm", "vectors", "limit", "encoding", "pooling"},
}


class ModelSettings(Settings):
    algorithm: Literal["skipgram", "cbow", "glove", "bert", "imported"] = Field(
        description="The kind of model: word2vec's two, GloVe, vectors distilled from an encoder (bert), or "
        "someone else's vectors (imported, which `vectors` implies)."
    )
    engine: Literal["native", "gensim"] = Field(
        "native", description="Whose trainer runs: ours, which gives the same bytes every time, or gensim's."
    )
    loss: Literal["negative", "softmax", "hierarchical"] = Field(
        "negative", description="Negative sampling, the exact softmax, or gensim's hierarchical softmax."
    )
    size: int = Field(200, ge=1, le=4096, description="The number of dimensions of a vector.")
    window: int = Field(5, ge=1, le=1000, description="How many words on each side count as context.")
    min_count: int = Field(5, ge=1, description="Words that occur less often get no vector.")
    epochs: int | None = Field(
        None,
        ge=1,
        le=10_000,
        description="Passes over the corpus: by default 5 (15 for GloVe, or with `characters`), and up to "
        "15 more below 10 million tokens. With `characters`, it falls from 15 at 30 million tokens to 5 at "
        "about 220 million.",
    )
    learning_rate: float | None = Field(
        None,
        gt=0,
        description="The first step size: by default 0.05 for GloVe and for our skip-gram with negative "
        "sampling, and otherwise 0.025.",
    )
    seed: int = Field(1, ge=0, lt=2**32, description="Fixes every random choice.")
    negative: int = Field(5, ge=1, le=100, description="Noise words drawn for each prediction.")
    sample: float = Field(
        1e-3,
        ge=0,
        lt=1,
        description="Words with a larger share of the corpus than this are subsampled; 0 keeps all.",
    )
    divide_gradient: bool = Field(
        False,
        description="Divide CBOW's gradient among the context words, as the derivation does and "
        "word2vec.c does not.",
    )
    x_max: float = Field(100, gt=0, description="The co-occurrence count at which GloVe's weight reaches 1.")
    alpha: float = Field(0.75, ge=0, le=1, description="The exponent of GloVe's weight below `x_max`.")
    characters: float = Field(
        0,
        ge=0,
        le=10,
        description="Above 0, each word's vector is blended with one made of its characters, this strongly; "
        "unseen words then get vectors too.",
    )
    pooling: Literal["mean", "weighted"] = Field(
        "weighted",
        description="How `embed` makes a sentence's vector. `weighted` favours rare words, and also counts "
        "numbers, signs and unknown words. `mean` is the plain mean of the known words' vectors.",
    )
    init_from: str | None = Field(
        None,
        description="A model to continue from: a folder, a vectors file, `champion` or a `models:/` address.",
    )
    encoder: str = Field(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        min_length=1,
        description="For `bert` and `encoder_weight`: the encoder's name on the Hugging Face Hub, or its "
        "folder.",
    )
    encoder_weight: float = Field(
        0,
        ge=0,
        le=10,
        description="Above 0, each word's vector is blended with the encoder's, this strongly. At 1, the two "
        "count equally.",
    )
    encoder_words: int = Field(
        150_000,
        ge=1000,
        description="With `encoder_weight`, only this many of the commonest words go through the encoder, "
        "which bounds the time. Its vectors for the others are predicted.",
    )
    vectors: str | None = Field(
        None,
        min_length=1,
        description="Someone else's word2vec, GloVe or fastText `.vec` file. It is scored and tracked like "
        "the other models, but nothing is trained.",
    )
    limit: int | None = Field(None, ge=2, description="Keep only the first this many words of `vectors`.")
    encoding: Encoding | None = Field(None, description="The encoding of `vectors`, if detection is wrong.")
    tune: TuneSettings | None = Field(
        None,
        description="Tune the sentence vectors on your own documents and pairs, such as "
        "`{docs: manuals, pairs: faq.csv}`.",
    )

    @model_validator(mode="before")
    @classmethod
    def _fill_implied(cls, given: Any) -> Any:
        if isinstance(given, dict) and "vectors" in given:
            return {"algorithm": "imported", **given}
        if isinstance(given, dict) and given.get("loss") == "hierarchical":
            return {"engine": "gensim", **given}
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if stray := sorted(self.model_fields_set - self._keys() - {"tune"}):
            loss = f" with loss: {self.loss}" if stray[0] in _KEYS[self.algorithm] else ""
            raise ValueError(f"'{stray[0]}' does not apply to algorithm: {self.algorithm}{loss}")
        given = self.model_fields_set & _FUSING
        if given and "encoder_weight" not in given and self.algorithm != "bert":
            raise ValueError(f"'{min(given)}' has no effect without 'encoder_weight': set that to 1.25")
        if self.algorithm == "imported" and not self.vectors:
            raise ValueError("algorithm: imported needs 'vectors', the path of a vectors file")
        if self.algorithm == "glove" and self.engine == "gensim":
            raise ValueError("gensim has no GloVe: leave 'engine' out")
        if self.loss == "softmax" and self.engine == "gensim":
            raise ValueError("gensim has no exact softmax: leave 'engine' out")
        if self.loss == "hierarchical" and self.engine == "native":
            raise ValueError("only gensim has the hierarchical softmax: leave 'engine' out")
        if self.divide_gradient and self.engine == "gensim":
            raise ValueError("gensim has no 'divide_gradient': leave 'engine' out")
        return self

    def _keys(self) -> set[str]:
        unused = set() if self.loss == "negative" else {"negative", "divide_gradient"}
        return _KEYS[self.algorithm] - unused

    def check_installed(self) -> None:
        if self.uses_encoder and not (find_spec("torch") and find_spec("transformers")):
            key = "encoder_weight" if self.encoder_weight else "algorithm: bert"
            raise HanvecError(f"{key} needs the optional extra 'bert': pip install torch transformers")

    @property
    def uses_encoder(self) -> bool:
        return self.algorithm == "bert" or self.encoder_weight > 0

    @property
    def blended(self) -> bool:
        """Whether the trained vectors are blended with others, and so kept apart in `trained.npy`."""
        return bool(self.characters or self.encoder_weight)

    def paths(self, root: Path) -> tuple[Path | None, Path | None]:
        """Return what the model is made from (`init_from` or `vectors`) and the encoder's folder, if any.

        Both are taken as paths from `root`. The caller resolves `champion` and `models:/` addresses.
        """
        name, encoder = self.vectors or self.init_from, root / Path(self.encoder).expanduser()
        start = root / Path(name).expanduser() if name else None
        return start, encoder if self.uses_encoder and encoder.is_dir() else None

    def epochs_for(self, tokens: int) -> int:
        """Return the number of epochs on a corpus of `tokens`."""
        usual = 15 if self.algorithm == "glove" else 5
        if self.characters and self.algorithm != "glove":
            usual = max(round(15 * (HUGE_CORPUS / max(tokens, HUGE_CORPUS)) ** 0.5), 5)
        return self.epochs or max(usual, min(usual * LARGE_CORPUS // max(tokens, 1), usual + EXTRA_EPOCHS))

    @property
    def rate(self) -> float:
        """The learning rate at the start."""
        ours = (self.algorithm, self.engine, self.loss) == ("skipgram", "native", "negative")
        return self.learning_rate or (0.05 if ours or self.algorithm == "glove" else 0.025)

    def parameters(self, tokens: int) -> dict[str, Any]:
        """Return every setting that applies, as used on a corpus of `tokens`.

        A path is cut to its last part, since a model is shared and the folders above may name a person.
        """
        used = {**self.model_dump(), "epochs": self.epochs_for(tokens), "learning_rate": self.rate}
        for key in "vectors", "init_from", "encoder":
            if used[key] and not _PUBLIC_NAMES[key].fullmatch(used[key]):
                used[key] = Path(used[key]).name
        keys = self._keys() if self.uses_encoder else self._keys() - _FUSING
        return {key: value for key, value in used.items() if key in keys and value is not None}
