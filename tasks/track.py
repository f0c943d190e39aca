"""Log what MLflow lacks, and say where the results are. No fault of MLflow's fails the pipeline."""

from pathlib import Path

from evaluation.results.summary import leaderboard
from evaluation.results.terminal import print_table
from hanvec.errors import HanvecError, clean_exit, warn
from tasks.support import params
from tasks.support.layout import METRICS, MODELS, REPORTS, SCORES, home
from tasks.tracking.client import runs_page
from tasks.tracking.runs import log_models, sole_client


def main() -> None:
    names = list(params.section(dict, "models"))
    page = None
    try:
        with sole_client() as client:
            log_models(client, names)
            page = runs_page(client)
    except HanvecError as error:
        warn(f"{error}\nThe models are safe in DVC. Log them later with `python -m flows sync`.")
    print_table(*leaderboard({name: SCORES / name for name in names}))
    if Path.cwd().resolve() != home():
        return  # an experiment's temporary copy, whose files are about to go
    if params.section(str, "corpus", "source") == "starter":
        print("The starter corpus is a demonstration size. For real use, set corpus.source in params.yaml.")
    print(
        f"Models: {MODELS}/   Scores: {METRICS}/   Report: {REPORTS / 'index.html'}\n"
        f"Try:  hanvec similar {names[0]} 经济   |   dvc metrics show   |   mlflow ui"
    )
    if page:
        print(f"The runs in MLflow: {page}")


if __name__ == "__main__":
    with clean_exit():
        main()
