"""Compare the models of `params.yaml` on one page."""

from hanvec.errors import HanvecError, clean_exit
from hanvec.io.files import write_text
from hanvec.layout import ENCODED, METRICS, MODELS, REPORTS, SCORES
from hanvec.report.write import write_report
from hanvec.scoring.results.summary import mean_score
from hanvec.scoring.settings import ReportSettings
from hanvec.workspace import params
from hanvec.workspace.current import comparable


def main() -> None:
    entries = list(params.section(dict, "models"))
    names = comparable(entries)
    if not names:
        raise HanvecError("no model is trained on the current text: run `dvc repro`")
    if left_out := [name for name in entries if name not in names]:
        print(f"not in the report, since not trained and scored on the current text: {', '.join(left_out)}")
    models, scores = ({name: folder / name for name in names} for folder in (MODELS, SCORES))
    write_report(models, scores, ENCODED, REPORTS, params.section(ReportSettings, "report"))
    means = {name: mean_score(scores[name]) for name in names}
    rows = "".join(f"{name},{mean:.4f}\n" for name, mean in means.items() if mean is not None)
    write_text(METRICS / "leaderboard.csv", "model,mean score\n" + rows)


if __name__ == "__main__":
    with clean_exit():
        main()
