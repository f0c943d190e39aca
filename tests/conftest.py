import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A developer's own servers and mirrors are none of the tests' business.
for name in [name for name in os.environ if name.startswith(("HANVEC_", "MLFLOW_", "PREFECT_", "DVC_"))]:
    del os.environ[name]
os.environ.update(
    DO_NOT_TRACK="true", DVC_NO_ANALYTICS="1", MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_MODEL_CATALOG_URI=""
)

# These files take minutes each. Started last, they would leave one of the workers idle at the end.
LONGEST = ("test_flows.py", "test_dvc.py", "test_workspace.py", "test_commands.py")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in LONGEST)


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and benchmarks beside the repository, where there is one."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture
def site(monkeypatch):
    from dump_site import DumpSite

    with DumpSite() as served:
        monkeypatch.setenv("HANVEC_DUMPS_URL", served.url)
        yield served


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run `hanvec` in this process. Returns its stdout and stderr."""
    from hanvec.cli import main

    def call(*arguments, ok=True):
        monkeypatch.setattr("sys.argv", ["hanvec", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        captured = capsys.readouterr()
        assert (not ended.value.code) == ok, captured.err
        return captured

    return call
