"""Write the report's folder."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from hanvec.exports.vectors import write_projector
from hanvec.io.files import read_json, staged, write_text
from hanvec.io.funnel import read_funnel
from hanvec.model.folder import read_model
from hanvec.privacy.describe import describe_guards
from hanvec.report import curves, views
from hanvec.report.about import About
from hanvec.report.card import card
from hanvec.report.cuts import cuts
from hanvec.report.standings import Standings, against_counting
from hanvec.report.words import COMMONEST, packed, view_words
from hanvec.scoring.results.outcomes import read_results
from hanvec.scoring.results.scores import estimate
from hanvec.scoring.results.summary import percent
from hanvec.scoring.scorers.lookup import Lookup
from hanvec.scoring.settings import ReportSettings


def write_report(
    folders: dict[str, Path], scores: dict[str, Path], corpus: Path, out: Path, settings: ReportSettings
) -> None:
    """`folders` and `scores` hold each model's folder and results, and `corpus` is the encoded corpus."""
    standings = Standings({name: read_results(scores[name]) for name in folders})
    info = read_json(corpus / "corpus.json")
    # A user's own benchmarks and word lists may come from the same private text as a guarded source.
    guarded = any(source.get("guards") for source in info["sources"].values())
    common = [word for folder in folders.values() for word in read_model(folder).words[:COMMONEST]]
    abouts, shown = {}, {}
    with staged(out) as draft:
        # One model is open at a time: five of a million words would take gigabytes.
        for name in standings.order:
            model = read_model(folders[name])
            abouts[name], shown[name] = About.of(model), view_words(model, settings.words, common)
            if guarded:
                shown[name]["missing"] = []
            write_text(draft / "cards" / f"{name}.md", card(name, model, standings))
            write_projector(model, draft / "projector" / name, settings.projector_words)
        template = _environment().get_template("page.html")
        page = template.render(
            models=abouts,
            standings=standings,
            corpus=info,
            guarded=guarded,
            funnel=read_funnel(corpus),
            cuts=cuts(corpus, abouts),
            words=packed(shown, Lookup(model, top=0).tokenizer, bool(settings.words)),
        )
        write_text(draft / "index.html", page)


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "against_counting": against_counting,
        "count": "{:,}".format,
        "describe_guards": describe_guards,
        "estimate": estimate,
        "percent": percent,
    }
    environment.globals |= {"curves": curves, "views": views}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment
