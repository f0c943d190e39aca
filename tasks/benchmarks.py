"""Gather the sets that every model is scored on."""

from evaluation.benchmarks.gather import collect
from evaluation.settings import Benchmarks
from hanvec.errors import clean_exit
from tasks.support import params
from tasks.support.layout import BENCHMARKS, home, work


def main() -> None:
    collect(params.section(Benchmarks, "benchmarks"), BENCHMARKS, home(), work())


if __name__ == "__main__":
    with clean_exit():
        main()
