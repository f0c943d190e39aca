"""`python -m flows.tied MODULE ...` runs a module that ends when its parent does.

Importing this package makes the tie: see `hanvec.workspace.watcher`.
"""

import runpy
import sys

if __name__ == "__main__":
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
