"""Turn shards of tokens, from one source or several, into an encoded corpus."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hanvec.corpus.drafts import Draft, Lexicon, count_documents, write_draft
from hanvec.corpus.interleave import Strand, write_ids
from hanvec.errors import HanvecError, warn
from hanvec.io.files import sha256, staged, write_json
from hanvec.io.funnel import Funnel, Tally, guards_of, read_funnel, write_funnel
from hanvec.privacy.documents import Withheld
from hanvec.privacy.forget import ForgetList
from hanvec.privacy.wordlists import without_private_words
from hanvec.text.tokenizer import Tokenizer

# Sources are interleaved in slices of about this many tokens.
SLICE = 2_000_000
SEED = 1
# The vocabulary is written this many lines at a time.
LINES = 1 << 18


@dataclass(frozen=True)
class Source:
    """A folder of shards whose tokens are set apart by single spaces. Its funnel names its guards."""

    folder: Path
    repeat: int = 1


def encode(
    sources: dict[str, Source], out: Path, tokenizer: Tokenizer, forget: ForgetList | None = None
) -> Funnel:
    """Write the folder that `EncodedCorpus` reads. The words of `forget` stay out of its word lists."""
    lexicon, drafts, funnel = Lexicon(), list[Draft](), Funnel()
    with staged(out) as folder:
        folder.mkdir()
        for name, source in sources.items():
            (tallies,) = read_funnel(source.folder).values()
            drafts.append(write_draft(source.folder, lexicon, folder / f"{len(drafts)}.draft"))
            funnel[name] = [*tallies, _tally(drafts[-1], source.repeat)]
        withheld = _withhold(sources, drafts, funnel, len(lexicon))
        final = _write_corpus(
            lexicon, drafts, [source.repeat for source in sources.values()], withheld, folder
        )

        terms = sorted(tokenizer.terms)
        numbers = dict(zip(terms, lexicon.find(pa.array(terms, pa.large_string())).tolist(), strict=True))
        found = {term: int(final[n]) for term, n in numbers.items() if n >= 0 and final[n] >= 0}
        guards = guards_of([tally for tallies in funnel.values() for tally in tallies])
        tokenizer = without_private_words(tokenizer, found.keys(), guards, forget or ForgetList())
        tokenizer.save(folder / "text")
        missing = sorted(term for term in tokenizer.terms if term not in found)
        if 2 * len(missing) > len(terms):
            warn(
                f"{len(missing):,} of the dictionary's {len(terms):,} terms never match the text. The report "
                "lists them. If you did not mean these terms, check the file's layout and encoding."
            )
        info = _info(sources, funnel, folder) | {"terms": found, "missing_terms": missing}
        info["unlisted_terms"] = len(terms) - len(found) - len(missing)
        write_json(folder / "corpus.json", info)
        write_funnel(folder, funnel)
    return funnel


def _tally(draft: Draft, repeat: int) -> Tally:
    size = Counter(paragraphs=draft.paragraphs, tokens=int(draft.offsets[-1]))
    tally = Tally("encode", size, Counter({unit: amount * repeat for unit, amount in size.items()}))
    tally.notes["distinct words"] = int(np.count_nonzero(draft.counts))
    return tally


def _write_corpus(
    lexicon: Lexicon, drafts: list[Draft], repeats: list[int], withheld: list[Withheld], folder: Path
) -> np.ndarray:
    """Write the vocabulary and the arrays. Returns each provisional id's line in the vocabulary, or -1."""
    total, seen = np.zeros((2, len(lexicon)), np.int64)
    for draft, repeat in zip(drafts, repeats, strict=True):
        total[: len(draft.counts)] += draft.counts
        seen[: len(draft.counts)] += repeat * draft.counts
    if withheld and not total.any():
        raise HanvecError("the encode stage left no text to learn from: no word passes min_documents")
    order = _write_vocabulary(lexicon.words, total, folder / "vocab.tsv")
    final = np.full(len(lexicon), -1, np.int32)
    final[order] = np.arange(len(order))

    strands = [Strand(draft, repeat, final) for draft, repeat in zip(drafts, repeats, strict=True)]
    seen, tables = seen[order], []
    for rare in withheld:
        own, rows = rare.renumber(final, len(seen))
        strands[rare.source] = strands[rare.source]._replace(final=own)
        seen = np.append(seen, repeats[rare.source] * rows["count"])
        tables.append(rows)
    if tables:
        np.save(folder / "withheld.npy", np.concatenate(tables))
    np.save(folder / "seen.npy", seen)
    write_ids(strands, folder, SLICE, SEED)
    for draft in drafts:
        draft.path.unlink()
    return final


def _withhold(sources: dict[str, Source], drafts: list[Draft], funnel: Funnel, known: int) -> list[Withheld]:
    """Take the occurrences that `min_documents` withholds out of the drafts' counts."""
    withheld, elsewhere = [], np.zeros(known, np.int64)
    for number, (draft, (name, source)) in enumerate(zip(drafts, sources.items(), strict=True)):
        least = guards_of(funnel[name]).get("min_documents", Counter())["least"]
        if not least:
            elsewhere[: len(draft.counts)] = np.maximum(elsewhere[: len(draft.counts)], draft.counts)
            continue
        spread, documents = count_documents(source.folder, draft)
        if documents < least:
            warn(
                f"min_documents is {least}, and the source {name} has only {documents} in all, so it adds no "
                "word. If each line of its files is a document, set `document: line`."
            )
        rare, counts = np.flatnonzero(spread < least), np.zeros(known, np.int64)
        counts[rare], draft.counts[rare] = draft.counts[rare], 0
        withheld.append(Withheld(number, counts, elsewhere, documents))
    for rare_words in withheld:  # only now is `elsewhere` complete
        name = list(sources)[rare_words.source]
        rare_words.record(funnel[name][-1], sources[name].repeat)
    return withheld


def _write_vocabulary(words: pa.Array, counts: np.ndarray, path: Path) -> np.ndarray:
    """Write the words that count, by falling count and then by code point. Returns their places."""
    table = pa.table({"word": words, "count": counts})
    order = pc.sort_indices(table, [("count", "descending"), ("word", "ascending")]).to_numpy()
    order = order[: np.count_nonzero(counts)].astype(np.int32)
    with path.open("wb") as file:
        for start in range(0, len(order), LINES):
            some = order[start : start + LINES]
            lines = zip(words.take(some).to_pylist(), counts[some].tolist(), strict=True)
            file.write("".join(f"{word}\t{count}\n" for word, count in lines).encode())
    return order


def _info(sources: dict[str, Source], funnel: Funnel, folder: Path) -> dict[str, Any]:
    files = [folder / name for name in ("vocab.tsv", "ids.npy", "offsets.npy", "withheld.npy")]
    digests = "".join(sha256(file) for file in files if file.exists())
    about: dict[str, dict[str, Any]] = {}
    for name, tallies in funnel.items():
        about[name] = {**tallies[-1].taken, "repeat": sources[name].repeat, **tallies[0].origin}
        if guards := guards_of(tallies):
            about[name]["guards"] = {guard: dict(sorted(counts.items())) for guard, counts in guards.items()}
    return {
        "hash": hashlib.sha256(digests.encode()).hexdigest(),
        "tokens": sum(tallies[-1].given["tokens"] for tallies in funnel.values()),
        "sources": about,
    }
