"""`hanvec serve` as a user starts it, on a free port of loopback."""

import re
import sys
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

import httpx
from support import environment

HOSTILE = "<img/src=x/onerror=hacked=1>"


@contextmanager
def serving(*arguments, cwd=None, **env):
    """Yields a client of the server. What the server printed is in its `output` afterwards."""
    command = [sys.executable, "-m", "hanvec", "serve", *map(str, arguments), "--port", "0"]
    options = {"stdout": PIPE, "stderr": STDOUT, "text": True, "env": environment(**env)}
    with Popen(command, cwd=cwd or Path.cwd(), **options) as process:
        try:
            said = ""
            while not (found := re.search(r"explorer is at (\S+)/ ", said)):
                line = process.stdout.readline()
                assert line, said
                said += line
            with httpx.Client(base_url=found[1], timeout=60, trust_env=False) as client:
                client.address, client.pid = found[1], process.pid
                yield client
        finally:
            process.terminate()
        client.output = said + process.stdout.read()
    assert "Traceback" not in client.output, client.output
