"""Gather the sets that every model is scored on, and score TF-IDF or BM25 on them."""

from hanvec.errors import clean_exit
from hanvec.layout import BENCHMARKS, home, work
from hanvec.scoring.benchmarks.gather import gather
from hanvec.scoring.benchmarks.sets import write_benchmarks
from hanvec.scoring.score import with_counting
from hanvec.scoring.settings import Benchmarks
from hanvec.workspace import params


def main() -> None:
    sets = gather(params.section(Benchmarks, "benchmarks"), params.read().get("objective"), home(), work())
    write_benchmarks([with_counting(one) for one in sets], BENCHMARKS)


if __name__ == "__main__":
    with clean_exit():
        main()
