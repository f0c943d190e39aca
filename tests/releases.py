"""Earlier releases, taken from git history."""

import io
import subprocess
import tarfile

import pytest
from support import ROOT

FIRST, SECOND = "0b5aaff", "9fe1ec7"


def unpack(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs commit {commit}, which this copy's history lacks")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder
