"""Questions with their passages: in a table, in SQuAD's layout, or in BEIR's."""

from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

from hanvec.errors import HanvecError, warn
from hanvec.io.columns import TEXT, find_column, to_number
from hanvec.io.records import Record
from hanvec.io.workbooks import as_text
from hanvec.scoring.benchmarks.columns import SENTENCE, Columns, length, read_columns
from hanvec.scoring.benchmarks.pairs import RATING
from hanvec.scoring.benchmarks.rows import Question

QUESTION = ("question", "query", "anchor", "问题", "問題", "问句", "問句", "提问", "提問", "查询", "查詢")
PASSAGE = (
    *("passage", "context", "document", "doc", "positive", "pos", "段落", "文档", "文檔", *TEXT),
    *("answer", "答案", "回答"),
)
NEGATIVE = ("negative", "neg", "negatives")
GRADE = ("relevance", "relevant", "grade", "相关度", "相關度", "相关性", "相關性", "是否相关")
QUERY_ID, PASSAGE_ID = ("query-id", "qid"), ("corpus-id", "doc-id", "pid", "passage-id")

# A passage, a question or "", the passage's relevance to it, and what tells questions of one wording apart.
Judgement = tuple[str, str, float, Hashable]


def collect(judgements: Iterable[Judgement], path: Path) -> tuple[list[Question], list[str]]:
    """Return the questions that have a passage, each with its most relevant first, and all the passages."""
    places: dict[str, int] = {}
    judged: dict[tuple[str, Hashable], dict[int, float]] = {}
    for passage, question, grade, key in judgements:
        place = places.setdefault(passage, len(places))
        grades = judged.setdefault((question, key), {}) if question else {}
        if grade > grades.get(place, 0):
            grades[place] = float(grade)
    found = [
        Question(
            text, sorted(grades, key=grades.__getitem__, reverse=True), sorted(grades.values(), reverse=True)
        )
        for (text, _), grades in judged.items()
        if grades
    ]
    if not found or len(places) < 2:
        raise HanvecError(f"{path} needs a question with its passage, and at least two passages.")
    if len(found) < len(judged):
        warn(f"{path}: {len(judged) - len(found):,} questions are left out, since no passage answers them")
    return found, list(places)


def table_judgements(
    table: Columns, fields: tuple[str, str] | None, label: str | None
) -> Iterator[Judgement]:
    """Yield a table's rows. Unless named, the passages are the longest column and the questions the next."""
    given, asked = fields or (None, None), table.named(QUESTION)
    longest = sorted((column for column in table.texts if column != asked), key=table.length, reverse=True)
    passage = table.choose("passages", given[1], table.named(PASSAGE), *longest)
    question = table.choose(
        "questions", given[0], asked, *(column for column in longest if column != passage)
    )
    graded = table.named(GRADE) or find_column(RATING, table.ratings) or table.unnamed_rating()
    graded = table.choose("relevance", label, graded) if label or graded else None
    # A header of names that are not known shows by its "passage", which is a word among long texts.
    if passage.isdecimal() and length(table.rows[0].text(passage)) <= SENTENCE < table.length(passage) / 3:
        table.drop_header()

    negative = table.named(NEGATIVE)
    for row in table.rows:
        if not _texts(row, passage):
            raise table.fault(row, "expected a question and its passage.")
        grade = table.rating(row, graded) if graded and row.text(question) else 1
        yield from ((text, row.text(question), grade, None) for text in _texts(row, passage))
        yield from ((text, "", 0, None) for text in _texts(row, negative))


def _texts(row: Record, column: str | None) -> list[str]:
    """Return a field's passages. In JSON it may list several."""
    value = row.fields.get(column or "")
    return list(filter(None, map(as_text, value if isinstance(value, list) else [value])))


def squad_judgements(table: Columns) -> Iterator[Judgement]:
    """Yield SQuAD's records. The same words, asked of several passages, are several questions."""
    empty = 0
    for article in table.rows:
        try:
            for paragraph in article.fields["paragraphs"]:
                context = as_text(paragraph.get("context"))
                if not context:
                    raise table.fault(article, "a paragraph has no 'context'.")
                yield context, "", 0, None
                for entry in paragraph["qas"]:
                    question = as_text(entry.get("question"))
                    empty += not question
                    yield context, question, not entry.get("is_impossible"), context
        except (KeyError, TypeError, AttributeError):
            layout = "'paragraphs' is a list of objects, and so is the 'qas' of each"
            raise table.fault(article, f"in SQuAD's layout, {layout}. Here that is not so.") from None
    if empty:
        warn(f"{table.path}: {empty:,} questions are left out, since they are empty")


def beir_folder(path: Path) -> Path | None:
    """Return the set's folder, if `path` is that or one of the files in its `qrels`."""
    if path.absolute().parent.name == "qrels":
        return path.absolute().parent.parent
    return path if path.is_dir() else None


def beir_judgements(folder: Path, path: Path, encoding: str | None) -> Iterator[Judgement]:
    """Yield a BEIR folder's judgements: those of `path` if it is a file, and otherwise the usual ones."""
    passages, queries = (_by_id(_find(folder, name), encoding) for name in ("corpus.*", "queries.*"))
    yield from ((text, "", 0, None) for text in passages.values() if text)
    file = _find(folder, "qrels/test.*", "qrels.*", "qrels/dev.*", "qrels/*.*") if path.is_dir() else path
    qrels = read_columns(file, encoding, QUERY_ID + PASSAGE_ID, separators=" ")
    # TREC's files have a fourth column, which stands second and means nothing.
    query, passage = qrels.named(QUERY_ID) or qrels.names[0], qrels.named(PASSAGE_ID) or qrels.names[-2:][0]
    score = next((column for column in reversed(qrels.names) if column not in (query, passage)), None)
    lost = 0
    for row in qrels.rows:
        asked, answer, grade = row.text(query), row.text(passage), to_number(row.text(score))
        if grade is None or query == passage:
            raise qrels.fault(row, "expected a query's id, a passage's id and a score.")
        if queries.get(asked) and passages.get(answer):
            yield passages[answer], queries[asked], grade, asked
        else:
            lost += 1
    if lost:
        warn(f"{file}: {lost:,} rows are left out, since their query or passage is missing or empty")


def _find(folder: Path, *patterns: str) -> Path:
    files = [file for pattern in patterns for file in sorted(folder.glob(pattern)) if file.name[0] != "."]
    if not files:
        raise HanvecError(
            f"{folder} has no {patterns[0]}. A benchmark is a file, or a folder in BEIR's layout, "
            "with corpus.jsonl, queries.jsonl and qrels/test.tsv."
        )
    return files[0]


def _by_id(path: Path, encoding: str | None) -> dict[str, str]:
    """Return each record's text, after its title if it has one."""
    table = read_columns(path, encoding, ["id", "text"])
    key, title, body = (table.named([name]) for name in ("id", "title", "text"))
    texts: dict[str, str] = {}
    for row in table.rows:
        text = f"{row.text(title)}\n{row.text(body)}".strip()
        if not row.text(key) or not body:
            raise table.fault(row, "expected the fields '_id' and 'text'.")
        if texts.setdefault(row.text(key), text) != text:
            raise table.fault(row, f"the id {row.text(key)[:40]!r} stands for two different texts.")
    return texts
