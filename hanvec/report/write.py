"""Write the report's folder."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from hanvec.exports.vectors import write_projector
from hanvec.io.files import read_json, staged, write_text
from hanvec.io.funnel import read_funnel
from hanvec.model.folder import read_model
from hanvec.report import curves, views
from hanvec.report.card import as_html
from hanvec.report.cuts import rare_words
from hanvec.report.description import describe
from hanvec.report.standings import Standings
from hanvec.report.templates import render
from hanvec.report.words import word_data
from hanvec.scoring.results.scores import read_results
from hanvec.scoring.settings import ReportSettings


def write_report(
    folders: dict[str, Path], scores: dict[str, Path], corpus: Path, out: Path, settings: ReportSettings
) -> None:
    """Write the page, the cards and the Projector files from each model's folder and results."""
    standings = Standings({name: read_results(scores[name]) for name in folders})
    info = read_json(corpus / "corpus.json")
    private = [name for name, source in info["sources"].items() if not source.get("public")]
    with staged(out) as draft, ThreadPoolExecutor(1) as pool:
        # The pool opens one model at a time: five of a million words would take gigabytes.
        jobs = {
            name: pool.submit(_write_model, name, folders[name], standings, draft, settings.projector_words)
            for name in standings.order
        }
        words = word_data({name: folders[name] for name in standings.order}, settings.words)
        # A word that is missing from a private text may be a name that was removed from it.
        for view in words["models"] if private and settings.words else ():
            view["missing"] = [f"{len(view['missing'])} of report.words"] if view["missing"] else []
        models = {name: job.result() for name, job in jobs.items()}
        min_counts = {about["settings"].get("min_count") for about in models.values()} - {None}
        page = render(
            "page.html",
            models=models,
            standings=standings,
            corpus=info,
            private=private,
            funnel=read_funnel(corpus),
            keep=read_json(corpus / "text/text.json")["filter"]["keep"],
            cuts={min_count: rare_words(corpus, min_count) for min_count in sorted(min_counts)},
            words=words,
            curves=curves,
            views=views,
        )
        write_text(draft / "index.html", page)


def _write_model(name: str, folder: Path, standings: Standings, out: Path, words: int) -> dict[str, Any]:
    """Write a model's card and Projector files, and return what the page says of it."""
    model = read_model(folder)
    write_projector(model, out / "projector" / name, words)
    card = render("card.md", name=name, about=describe(model), standings=standings)
    write_text(out / "cards" / f"{name}.md", card)
    return describe(model) | {"card": as_html(card)}
