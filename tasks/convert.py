"""Convert Traditional characters to Simplified."""

from hanvec.errors import clean_exit
from hanvec.layout import CONVERTED, EXTRACTED
from hanvec.workspace.text import run_step


def main() -> None:
    run_step("convert", EXTRACTED, CONVERTED)


if __name__ == "__main__":
    with clean_exit():
        main()
