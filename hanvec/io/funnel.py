"""What each stage took in, gave out and dropped. Each stage's folder holds the funnel up to that stage."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from hanvec.io.files import read_json, write_json

FILE = "funnel.json"
# The name of `corpus.source` among the extra sources.
MAIN = "main"


@dataclass
class Tally:
    """Counts by unit: "files", "pages", "paragraphs", "characters" (never spaces) or "tokens".

    `dropped` is by reason, then unit. `notes` counts things that are no loss, such as changed characters.
    """

    stage: str
    taken: Counter[str] = field(default_factory=Counter)
    given: Counter[str] = field(default_factory=Counter)
    dropped: dict[str, Counter[str]] = field(default_factory=dict)
    notes: Counter[str] = field(default_factory=Counter)

    def drop(self, reason: str, **amounts: int) -> None:
        if counted := {unit: amount for unit, amount in amounts.items() if amount}:
            self.dropped.setdefault(reason, Counter()).update(counted)

    def skip(self, reason: str, **amounts: int) -> None:
        """Count what is dropped on arrival."""
        self.taken.update({unit: amount for unit, amount in amounts.items() if amount})
        self.drop(reason, **amounts)

    def add(self, other: "Tally") -> None:
        self.taken.update(other.taken)
        self.given.update(other.given)
        self.notes.update(other.notes)
        for reason, amounts in other.dropped.items():
            self.drop(reason, **amounts)

    def summary(self) -> str:
        def listed(counts: Counter[str]) -> str:
            return ", ".join(f"{amount:,} {unit}" for unit, amount in sorted(counts.items())) or "nothing"

        losses = [f"\n  dropped, {why}: {listed(amounts)}" for why, amounts in sorted(self.dropped.items())]
        return f"{self.stage}: {listed(self.taken)} -> {listed(self.given)}{''.join(losses)}"


# Each source's tallies, in the order of the stages.
Funnel = dict[str, list[Tally]]


def write_funnel(folder: Path, funnel: Funnel) -> None:
    def ordered(value: object) -> object:
        return {key: ordered(value[key]) for key in sorted(value)} if isinstance(value, dict) else value

    write_json(folder / FILE, {source: [ordered(vars(t)) for t in funnel[source]] for source in funnel})


def read_funnel(folder: Path) -> Funnel:
    return {
        source: [
            Tally(
                entry["stage"],
                Counter(entry["taken"]),
                Counter(entry["given"]),
                {reason: Counter(amounts) for reason, amounts in entry["dropped"].items()},
                Counter(entry["notes"]),
            )
            for entry in entries
        ]
        for source, entries in read_json(folder / FILE).items()
    }
