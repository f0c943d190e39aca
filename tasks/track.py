"""Log what MLflow lacks, and say where the results are. No fault of MLflow's fails the pipeline."""

from pathlib import Path

from hanvec.errors import HanvecError, clean_exit, warn
from hanvec.layout import METRICS, MODELS, REPORTS, SCORES, home
from hanvec.registry.client import runs_page
from hanvec.registry.runs import log_models, sole_client
from hanvec.scoring.results.summary import leaderboard
from hanvec.scoring.results.terminal import print_table
from hanvec.workspace import params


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
