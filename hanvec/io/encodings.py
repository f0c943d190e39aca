"""Tell a file's encoding with charset-normalizer."""

import codecs

# Japanese, Korean and Western text is not what we want, but must not be mistaken for Chinese.
CANDIDATES = ["gb18030", "cp950", "big5hkscs", "cp932", "euc_jp", "cp949", "cp1252"]
# Decoding with `errors=MARK_BAD` puts BAD, which no valid text holds, where bytes are not valid.
MARK_BAD, BAD = "hanvec.mark", "\udfff"
MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def detect(sample: bytes) -> str | None:
    """Name the encoding. A byte-order mark needs no detection, nor does UTF-8, as in a dump."""
    if sample.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if sample.startswith(MARKS):
        return "utf-16"
    if _without_strays(sample, "utf-8"):
        return "utf-8"

    from charset_normalizer import from_bytes

    if b"\0" in sample:  # nearly any bytes pass for UTF-16, but real text in it has zeros
        names = [*CANDIDATES, "utf_16_le", "utf_16_be"]
    else:
        names, sample = CANDIDATES, _without_strays(sample, "gb18030") or sample
    found = from_bytes(sample, cp_isolation=names, threshold=1, preemptive_behaviour=False)
    # A few words often fit several encodings equally well, and `best()` would then never choose GBK.
    best = [name for match in found if not found[0] < match for name in match.could_be_from_charset]
    return next((name.replace("_", "-") for name in names if name in best), None)


def _without_strays(sample: bytes, encoding: str) -> bytes | None:
    """Drop a few bad bytes, as even one would rule the encoding out. Return None if there are many."""
    valid = sample.decode(encoding, "ignore").encode(encoding)
    not_ascii = len(sample.translate(None, bytes(range(128))))
    return valid if len(sample) - len(valid) <= not_ascii // 5 else None


def _mark_bad(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.end]
    # Windows writes € in GBK as this byte, which Python's codecs lack.
    if error.encoding == "gb18030" and stray.startswith(b"\x80"):
        return "€" + stray[1:].decode("gb18030", MARK_BAD), error.end
    return BAD, error.end


codecs.register_error(MARK_BAD, _mark_bad)
