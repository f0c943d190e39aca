"""Run the DVC commands that come on stdin, one JSON list a line, and print the status of each.

Starting and ending DVC takes longer than most stages of a small refresh, so one process serves them all.
"""

import json
import os

STATUS = "\0status "

if __name__ == "__main__":
    from dvc.cli import main

    with os.fdopen(os.dup(0)) as commands:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # a stage must not wait for input, or read the commands
        for command in commands:
            print(f"\n{STATUS}{main(json.loads(command))}")
