"""What a flow run leaves for people to read."""

import logging

from prefect.artifacts import create_markdown_artifact

from hanvec.errors import HanvecError
from hanvec.io.markdown import plain, table


def leave_artifact(
    key: str, headline: str, *tables: tuple[list[str], list[list[str]]], links: dict[str, str] | None = None
) -> None:
    blocks = [f"[{plain(text)}](<{address}>)" for text, address in (links or {}).items()]
    blocks += [table(header, rows) for header, rows in tables if rows]
    create_markdown_artifact("\n\n".join([plain(headline), *blocks]), key=key)


def _without_traceback(record: logging.LogRecord) -> bool:
    """Our errors are messages. Prefect logs each as a crash, and again in the run's final state."""
    return not (record.exc_info and isinstance(record.exc_info[1], HanvecError | OSError))


for _logger in ("prefect.engine", "prefect.flow_engine", "prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(_logger).addFilter(_without_traceback)
