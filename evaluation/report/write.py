"""Write the report's folder."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from evaluation.report.card import card
from evaluation.report.curves import Curve
from evaluation.report.standings import Standings
from evaluation.report.words import view_words
from evaluation.results.outcomes import read_results
from evaluation.results.scores import estimate
from evaluation.results.summary import percent, show
from evaluation.settings import ReportSettings
from hanvec.io.files import read_json, staged, write_text
from hanvec.io.funnel import read_funnel
from hanvec.model.folder import read_model
from hanvec.model.write import write_projector


def write_report(
    folders: dict[str, Path], scores: dict[str, Path], corpus: Path, out: Path, settings: ReportSettings
) -> None:
    """`folders` and `scores` hold each model's folder and results, and `corpus` is the encoded corpus."""
    models = {name: read_model(folder) for name, folder in folders.items()}
    standings = Standings({name: read_results(scores[name]) for name in models})
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"show": show, "percent": percent, "estimate": estimate, "count": "{:,}".format}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    page = environment.get_template("page.html").render(
        models=models,
        standings=standings,
        curves={
            name: Curve(models[name].info["loss"]) for name in standings.order if models[name].info["loss"]
        },
        corpus=read_json(corpus / "corpus.json"),
        funnel=read_funnel(corpus),
        views=[{"model": name, **view_words(models[name], settings.words)} for name in standings.order],
    )
    with staged(out) as folder:
        write_text(folder / "index.html", page)
        for name, model in models.items():
            write_text(folder / "cards" / f"{name}.md", card(name, model, standings))
            write_projector(model, folder / "projector" / name, settings.projector_words)
