"""A retrieval set in BEIR's layout: `corpus.jsonl`, `queries.jsonl` and `qrels/test.tsv` in one folder."""

from pathlib import Path

from hanvec.errors import HanvecError, warn
from hanvec.io.columns import to_number
from hanvec.scoring.benchmarks.questions import Collection
from hanvec.scoring.benchmarks.records import read_records

_QUERY, _PASSAGE = ("query-id", "qid"), ("corpus-id", "doc-id", "pid", "passage-id")
# Where the judgements may be, in the order in which they are preferred.
_QRELS = ("qrels/test.*", "qrels.*", "qrels/dev.*", "qrels/*.*")


def beir_folder(path: Path) -> Path | None:
    """Return the set's folder, if `path` is that or one of the files in its `qrels`."""
    if path.is_dir():
        return path
    return path.absolute().parent.parent if path.absolute().parent.name == "qrels" else None


def read_beir(folder: Path, path: Path, encoding: str | None) -> Collection:
    """If `path` is a file of judgements, it is taken in place of the usual one."""
    passages = _by_id(_find(folder, "corpus.*"), encoding)
    queries = _by_id(_find(folder, "queries.*"), encoding)
    found = Collection(path)
    for text in filter(None, passages.values()):
        found.add(text)

    file = _find(folder, *_QRELS) if path.is_dir() else path
    qrels = read_records(file, encoding, [*_QUERY, *_PASSAGE], separators=" ")
    if len(qrels.columns) < 3:
        raise HanvecError(f"{file}: expected a query's id, a passage's id and a score in each row.")
    # TREC's files have a fourth column, which stands second and means nothing.
    query, passage = qrels.named(_QUERY) or qrels.columns[0], qrels.named(_PASSAGE) or qrels.columns[-2]
    score = [column for column in qrels.columns if column not in (query, passage)][-1]
    lost = 0
    for row in qrels.rows:
        asked, answer, grade = row.text(query), row.text(passage), to_number(row.text(score))
        if grade is None:
            raise qrels.fault(row, "expected a query's id, a passage's id and a score.")
        if queries.get(asked) and passages.get(answer):
            found.add(passages[answer], queries[asked], grade, asked)
        else:
            lost += 1
    if lost:
        warn(f"{file}: {lost:,} rows are left out, since their query or passage is missing or empty")
    return found


def _find(folder: Path, *patterns: str) -> Path:
    for pattern in patterns:
        if files := sorted(file for file in folder.glob(pattern) if not file.name.startswith(".")):
            return files[0]
    raise HanvecError(
        f"{folder} has no {patterns[0]}. A benchmark is a file, or a folder in BEIR's layout, "
        "with corpus.jsonl, queries.jsonl and qrels/test.tsv."
    )


def _by_id(path: Path, encoding: str | None) -> dict[str, str]:
    """Return each record's text, after its title if it has one."""
    records = read_records(path, encoding, ["id", "text"])
    texts: dict[str, str] = {}
    for row in records.rows:
        key = row.text("id")
        if not key or "text" not in row.fields:
            raise records.fault(row, "expected the fields '_id' and 'text'.")
        text = f"{row.text('title')}\n{row.text('text')}".strip()
        if texts.setdefault(key, text) != text:
            raise records.fault(row, f"the id {key[:40]!r} stands for two different texts.")
    return texts
