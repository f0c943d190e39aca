"""A table of plain text, for a terminal."""

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text


def table_text(header: list[str], rows: list[list[str]]) -> str:
    """Lay out a table to the terminal's width. A log has no edge to wrap at."""
    table = Table(
        *(Column(Text(title), overflow="fold") for title in header), box=box.SIMPLE_HEAD, pad_edge=False
    )
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console(width=None if Console().is_terminal else 1000, color_system=None)
    with console.capture() as captured:
        console.print(table)
    return captured.get()


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """Print rows of text under a header, as a table that fits the terminal."""
    print(table_text(header, rows), end="")
