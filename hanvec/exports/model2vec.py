"""Write a folder that model2vec and sentence-transformers load without hanvec.

Both take the mean of a text's rows, so each row is multiplied by its token's weight. A Unigram model over the
vocabulary, scored by log frequency, cuts text much as our segmenter does.
"""

import base64
import string
from pathlib import Path

import numpy as np

from hanvec.errors import warn
from hanvec.exports.selection import commonest
from hanvec.io.files import staged, write_json
from hanvec.model.folder import Model
from hanvec.model.pooling import frequencies
from hanvec.model.query import Vectors
from hanvec.text.letters import fold

UNKNOWN = "[UNK]"
# Numbers below this are one token, as they are for `embed`. Longer ones are cut into pieces.
WHOLE_NUMBERS = 3000
# Signs that carry meaning, for a model that reads them. Those before a number join the smaller numbers.
SIGNS = ["(+)", "(-)", "(±)", "(++)", "(+++)", *"+±↑↓≠℃℉°%‰$¥€£"]
SIGNED = [f"{sign}{number}" for sign in "-<>≥≤" for number in range(201)]
# An unknown Latin word is cut into letters, about five of which should weigh as much as one token.
LETTER_WEIGHT = 0.2
# Where the characters lie that conversion, or the folding of width and case, can change.
_CHANGEABLE = (range(0x20, 0xD800), range(0xF900, 0xFF5F), range(0x20000, 0x31400))
_BLOCK = 1 << 14
_MODULES = [
    {"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"},
    {"idx": 1, "name": "1", "path": "1_Normalize", "type": "sentence_transformers.models.Normalize"},
]


def write_model2vec(vectors: Vectors, out: Path, limit: int | None, dtype: str) -> None:
    """Export the `limit` commonest words, and tuned tokens. Characters and numbers stand in for others."""
    from safetensors.numpy import save_file

    kept, table = commonest(vectors.model, limit, vectors.model.tuned), _character_table(vectors)
    words, scores = _tokens(vectors, kept, table)
    matrix = np.zeros((1 + len(words), kept.vectors.shape[1]), dtype)
    shares = dict.fromkeys(string.ascii_lowercase, LETTER_WEIGHT)
    shares |= dict.fromkeys(set(vectors.tokenizer.stopwords) - vectors.index.keys(), 0)
    for start in range(0, len(words), _BLOCK):
        block = words[start : start + _BLOCK]
        found = vectors.sentence_rows(block)
        weights = found.weights * [shares.get(word, 1) for word in block]
        matrix[1 + start : 1 + start + len(block)] = found.rows * weights[:, None]
    translation = str.maketrans(table)
    spellings = [word.translate(translation) for word in words]

    with staged(out / "model.safetensors") as draft:
        save_file({"embeddings": matrix}, draft, {"format": "pt"})
        draft.chmod(0o644)
    write_json(
        out / "tokenizer.json", _tokenizer(table, [(UNKNOWN, 0), *zip(spellings, scores, strict=True)])
    )
    write_json(out / "modules.json", _MODULES)
    config = {"model_type": "model2vec", "architectures": ["StaticModel"], "hidden_dim": matrix.shape[1]}
    write_json(
        out / "config.json", config | {"normalize": True, "max_length": None, "hanvec_space": vectors.space}
    )
    if vectors.tokenizer.settings.convert.locale == "zh-cn":
        warn("the export converts characters only, so 軟體 will not be read as 软件, as it is by the model")


def _character_table(vectors: Vectors) -> dict[str, str]:
    """Find what the model makes of each character alone."""
    chars = [char for codes in _CHANGEABLE for char in map(chr, codes) if char.isprintable() and char != " "]
    spelt = map(fold, vectors.tokenizer.words(chars))
    table = {char: new for char, new in zip(chars, spelt, strict=True) if len(new) == 1 and new != char}
    if vectors.tokenizer.settings.convert.engine != "none":
        # Conversion tells the two by their context. Here they are one, in the text and in the vocabulary.
        table["著"] = "着"
    return table | {" ": fold(" ")}


def _tokens(vectors: Vectors, kept: Model, table: dict[str, str]) -> tuple[list[str], list[float]]:
    """List the tokens and their scores. Of those that `table` spells alike, the commonest stays."""
    order = np.argsort(-kept.counts, stable=True)
    scores = np.log(np.maximum(frequencies(kept.counts)[order], 1e-12)).round(3).tolist()
    words = [kept.words[row] for row in order]
    pieces = sorted({*vectors.model.chars, *"".join(words), *string.ascii_lowercase})
    extras = [*vectors.tokenizer.stopwords, *filter(str.isalnum, pieces), *map(str, range(WHOLE_NUMBERS))]
    extras += vectors.model.tuned + (
        SIGNS + SIGNED if vectors.model.info.get("pooling", {}).get("signs") else []
    )
    translation, chosen = str.maketrans(table), dict[str, tuple[str, float]]()
    for word, score in zip(words + extras, scores + [scores[-1] - 1] * len(extras), strict=True):
        chosen.setdefault(word.translate(translation), (word, score))
    return [word for word, _ in chosen.values()], [score for _, score in chosen.values()]


def _tokenizer(table: dict[str, str], vocabulary: list[tuple[str, float]]) -> dict[str, object]:
    """Describe the tokenizer. SentencePiece compiles the table, which `tokenizers` applies in one pass."""
    from sentencepiece import SentencePieceNormalizer, set_min_log_level
    from sentencepiece.sentencepiece_model_pb2 import NormalizerSpec  # type: ignore[attr-defined]

    set_min_log_level(1)
    compiled = SentencePieceNormalizer(norm_map=list(table.items())).serialized_normalizer_spec()
    charsmap = base64.b64encode(NormalizerSpec.FromString(compiled).precompiled_charsmap).decode()
    # The dash of 3-5天 is no minus.
    ranges = {"type": "Replace", "pattern": {"Regex": "(?<=[0-9%])-(?=[0-9])"}, "content": "~"}
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "Sequence",
            "normalizers": [{"type": "Precompiled", "precompiled_charsmap": charsmap}, ranges],
        },
        "model": {"type": "Unigram", "unk_id": 0, "vocab": vocabulary, "byte_fallback": False},
    }
