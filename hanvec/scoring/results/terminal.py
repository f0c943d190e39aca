"""A table of plain text, for a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


def print_table(header: list[str], rows: list[list[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for title in header:
        table.add_column(Text(title), overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console()
    # A log has no edge to wrap at.
    (console if console.is_terminal else Console(width=1000)).print(table)
