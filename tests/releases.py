"""Earlier releases, taken from git history."""

import subprocess

import pytest
from support import ROOT

FIRST, SECOND = "0b5aaff", "9fe1ec7"


def unpack(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs commit {commit}, which this copy's history lacks")
    folder.mkdir(exist_ok=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder
