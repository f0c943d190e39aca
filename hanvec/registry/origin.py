"""How a run is introduced in MLflow: its name, times, description, source and dataset."""

import json
import subprocess
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ruamel.yaml import YAML

from hanvec.io.files import read_json
from hanvec.io.markdown import plain
from hanvec.layout import MODELS, home, timing_file

if TYPE_CHECKING:
    from mlflow.entities import DatasetInput


class Origin:
    """Where one model of the workspace came from."""

    def __init__(self, name: str, digest: str) -> None:
        self.name, self.digest = name, digest
        self.info: dict[str, Any] = read_json(MODELS / name / "model.json")
        self.corpus: dict[str, Any] = self.info["corpus"]
        self.pinned = _pinned()
        self.words = (MODELS / name / "vocab.tsv").read_bytes().count(b"\n")
        self.timing: dict[str, float] = {}
        ended = time.time()
        if timing_file(digest).exists():  # not after `dvc pull`
            self.timing, ended = read_json(timing_file(digest)), timing_file(digest).stat().st_mtime
        self.end_ms = int(ended * 1000)
        self.start_ms = self.end_ms - int(self.timing.get("training_seconds", 0) * 1000)

    def dated_name(self) -> str:
        """The entry's name, with the dump's date or else the training's, and the start of the digest."""
        day = datetime.fromtimestamp(self.end_ms / 1000)
        if "corpus.date" in self.pinned and self.pinned.get("corpus.source") == "zhwiki":
            day = datetime.strptime("".join(filter(str.isdigit, self.pinned["corpus.date"])), "%Y%m%d")
        return f"{self.name} {day:%Y-%m-%d} {self.digest[:6]}"

    def tags(self) -> dict[str, str]:
        tags = self.pinned | {
            "mlflow.source.type": "LOCAL",
            "mlflow.source.name": f"dvc repro train@{self.name}",
            "mlflow.note.content": self._description(),
        }
        with suppress(OSError, subprocess.CalledProcessError):
            head = subprocess.run(["git", "rev-parse", "HEAD"], cwd=home(), capture_output=True, check=True)
            tags["mlflow.source.git.commit"] = head.stdout.decode().strip()
        return tags

    def dataset(self) -> "DatasetInput":
        from mlflow.entities import Dataset, DatasetInput, InputTag

        source = json.dumps({"uri": self.pinned.get("corpus.source", "")})
        profile = json.dumps({"num_elements": self.corpus["tokens"]})
        dataset = Dataset(self._text()[-500:], self.corpus["hash"][:8], "local", source, profile=profile)
        return DatasetInput(dataset, [InputTag("mlflow.data.context", "training")])

    def _text(self) -> str:
        text = self.pinned.get("corpus.source", "the corpus")
        if text == "zhwiki":
            text += f" {self.pinned.get('corpus.date', '')}"
        return " + ".join([text.strip(), *list(self.corpus["sources"])[1:]])

    def _description(self) -> str:
        algorithm = self.info["parameters"]["algorithm"]
        return plain(
            f"Vectors for {self.words:,} Chinese words, made by {algorithm} from {self.corpus['tokens']:,} "
            f"tokens of {self._text()}. The metrics that start with 0 sum up the benchmarks, and higher is "
            "better. The artifact report/index.html explains them."
        )


def _pinned() -> dict[str, str]:
    """The source as `dvc.lock` has it, since `params.yaml` may have changed after the run."""
    with suppress(OSError, KeyError):
        pinned = YAML(typ="safe").load(Path("dvc.lock"))["stages"]["download"]["params"]["params.yaml"]
        # A URL's query and password may be secrets.
        return {
            key: str(value).partition("?")[0].rpartition("@")[2] for key, value in pinned.items() if value
        }
    return {}
