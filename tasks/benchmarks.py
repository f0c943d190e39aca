"""Gather the sets that every model is scored on, and score TF-IDF or BM25 on them."""

from evaluation.benchmarks.gather import gather
from evaluation.benchmarks.sets import write_benchmarks
from evaluation.score import with_counting
from evaluation.settings import Benchmarks
from hanvec.errors import clean_exit
from tasks.support import params
from tasks.support.layout import BENCHMARKS, home, work


def main() -> None:
    sets = gather(params.section(Benchmarks, "benchmarks"), params.read().get("objective"), home(), work())
    write_benchmarks([with_counting(one) for one in sets], BENCHMARKS)


if __name__ == "__main__":
    with clean_exit():
        main()
