"""Score one model on the benchmarks."""

import sys

from hanvec.errors import clean_exit
from hanvec.io import digests
from hanvec.io.files import write_json, write_text
from hanvec.layout import BENCHMARKS, METRICS, MODELS, SCORED, SCORES
from hanvec.scoring.score import evaluate


def main(name: str) -> None:
    write_json(METRICS / f"{name}.json", evaluate(MODELS / name, BENCHMARKS, SCORES / name))
    write_text(SCORES / name / SCORED, digests.of_path(MODELS / name))


if __name__ == "__main__":
    with clean_exit():
        main(sys.argv[1])
