"""What each stage took in, gave out and dropped. Each stage's folder holds the funnel up to that stage."""

import json
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hanvec.io.files import write_json

FILE = "funnel.json"
# The name of `corpus.source` among the extra sources.
MAIN = "main"
# How many templates the funnel names, and how many characters of an example it quotes.
COSTLIEST = 20
EXAMPLE = 40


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
    # The characters lost to each Wikipedia template that the cleaner does not know. `dropped` has them too.
    templates: Counter[str] = field(default_factory=Counter)
    # The first text that was dropped for each reason.
    examples: dict[str, str] = field(default_factory=dict)
    # For each guard that was on, what it removed. A guard that removed nothing is still listed.
    guards: dict[str, Counter[str]] = field(default_factory=dict)
    # What to call the source in a report. Only `extract` sets it.
    label: str = ""
    # Only `extract` sets it: whether the source is `public`, and digests of its `settings` and of what was
    # `forgotten`.
    origin: dict[str, Any] = field(default_factory=dict)
    # In a stored funnel, what a private source's tallies leave out, and why.
    withheld: str = ""

    def drop(self, reason: str, example: str = "", **amounts: int) -> None:
        for unit, amount in amounts.items():
            if amount:
                if reason not in self.dropped:
                    self.dropped[reason] = Counter()
                self.dropped[reason][unit] += amount
                if example and reason not in self.examples:
                    self.examples[reason] = example[:EXAMPLE].encode(errors="replace").decode()

    def skip(self, reason: str, example: str = "", **amounts: int) -> None:
        """Count what is dropped on arrival."""
        for unit in filter(amounts.get, amounts):
            self.taken[unit] += amounts[unit]
        self.drop(reason, example, **amounts)

    def add(self, other: "Tally") -> None:
        for key in "taken", "given", "notes", "templates":
            getattr(self, key).update(getattr(other, key))
        for reason, amounts in other.dropped.items():
            self.drop(reason, other.examples.get(reason, ""), **amounts)
        for guard, amounts in other.guards.items():
            self.guards.setdefault(guard, Counter()).update(amounts)

    def unquoted(self) -> "Tally":
        """Return the same counts, without any of the source's own text or names."""
        return replace(self, examples={}, templates=Counter(), label="")

    def costliest_templates(self) -> dict[str, int]:
        """Return the templates that cost most characters, the costliest first."""
        return dict(sorted(self.templates.items(), key=lambda item: (-item[1], item[0]))[:COSTLIEST])

    def summary(self) -> str:
        def listed(counts: Counter[str]) -> str:
            return ", ".join(f"{amount:,} {unit}" for unit, amount in sorted(counts.items())) or "nothing"

        lines = [f"{self.stage}: {listed(self.taken)} -> {listed(self.given)}"]
        lines += (f"  dropped, {why}: {listed(amounts)}" for why, amounts in sorted(self.dropped.items()))
        lines += (f"  {note}: {amount:,}" for note, amount in sorted(self.notes.items()) if amount)
        if self.templates:
            lines.append("  templates that cost most text:")
            for name, amount in self.costliest_templates().items():
                lines.append(f"    {{{{{name}}}}}: {amount:,} characters")
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        """Return the tally with sorted keys, so that the bytes do not depend on how the work was divided."""
        always = ("stage", "taken", "given", "dropped", "notes")
        entry = {key: value for key, value in vars(self).items() if value or key in always}
        return dict(json.loads(json.dumps(entry, sort_keys=True)))


# Each source's tallies, in the order of the stages.
Funnel = dict[str, list[Tally]]


def guards_of(tallies: list[Tally]) -> dict[str, Counter[str]]:
    """Return the guards that were on for one source, and what each has removed in these stages."""
    total = Tally("")
    for tally in tallies:
        total.add(tally)
    return dict(sorted(total.guards.items()))


def public_key(source: str) -> str:
    """Return the key of `params.yaml` that makes a source public."""
    return "corpus.public" if source == MAIN else f"corpus.extra.{source}.public"


def write_funnel(folder: Path, funnel: Funnel) -> None:
    """Write the funnel. Reports are made from it, so it quotes nothing from a private source."""
    entries: dict[str, list[dict[str, Any]]] = {}
    for source, tallies in funnel.items():
        if not tallies[0].origin.get("public"):
            tallies = [tally.unquoted() for tally in tallies]
            tallies[0].withheld = f"Examples and file names, since {public_key(source)} is not true."
        elif tallies[0].guards.keys() & {"redact", "forget"}:
            # What the readers skip, the guards never see.
            tallies = [replace(tallies[0], examples={}), *tallies[1:]]
        entries[source] = [replace(t, templates=Counter(t.costliest_templates())).to_json() for t in tallies]
    write_json(folder / FILE, entries)


def read_funnel(folder: Path) -> Funnel:
    from pydantic import TypeAdapter

    return TypeAdapter(Funnel).validate_json((folder / FILE).read_bytes())
