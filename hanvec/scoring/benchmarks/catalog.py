"""The benchmarks that have names: those in the package, and the public ones with their pins."""

from dataclasses import dataclass, field
from pathlib import Path

from hanvec.scoring.settings import Kind

SITE = "https://raw.githubusercontent.com"
BUILTIN = Path(__file__).parent / "builtin"


@dataclass(frozen=True)
class Entry:
    name: str
    kind: Kind
    credit: str
    # The folder on `SITE` that holds the files; a set without one is in the package.
    folder: str = ""
    # Each file's sha256, by its path in a mirror.
    files: dict[str, str] = field(default_factory=dict)

    def url(self, file: str) -> str:
        return f"{SITE}/{self.folder}/{file.rpartition('/')[2]}"


_CA = "Embedding/Chinese-Word-Vectors/3096a475f79f218dde7b413dcc6b507d302b7f46/testsets"
_CWE = "Leonard-Xu/CWE/bc55e88a4be9480d585f009e36ce169ec041ae15/data"
_OURS = "Written by a language model for hanvec, and checked by no person (MIT)"

_BUILTIN = [Entry("builtin-analogy", "analogy", _OURS), Entry("builtin-similarity", "similarity", _OURS)]
_BUILTIN_SENTENCES = [
    Entry("builtin-sentences", "sentences", _OURS),
    Entry("builtin-retrieval", "retrieval", _OURS),
]
_CA8 = [
    Entry(
        "morphological",
        "analogy",
        "CA8, Li et al., ACL 2018 (Apache-2.0)",
        f"{_CA}/CA8",
        {"morphological.txt": "ed47740c28d5ce052f205e7ffff8e28dfefe451fcd39867bbe98ef710cc6bf4f"},
    ),
    Entry(
        "semantic",
        "analogy",
        "CA8, Li et al., ACL 2018 (Apache-2.0)",
        f"{_CA}/CA8",
        {"semantic.txt": "aed64568e6350ce08f7b9e4af2bd8aadd7ff0498b812cd94c660638ed8ad1f4a"},
    ),
]
_PUBLIC = [
    *_CA8,
    Entry(
        "ca_translated",
        "analogy",
        "Chen et al., IJCAI 2015 (Apache-2.0)",
        f"{_CA}/CA_translated",
        {"ca_translated.txt": "94919a535ed2e0682e6ad12f7508b2aac9b11d0fa048999ec85b9723c0f0aef5"},
    ),
    Entry(
        "240",
        "similarity",
        "wordsim-240, Wang et al. 2011 (from an MIT repository)",
        _CWE,
        {"240.txt": "822b25ceba0f6b916355e20a6611704de4b65933898196ee19de95f9c0203483"},
    ),
    Entry(
        "297",
        "similarity",
        "Jin and Wu, SemEval-2012 task 4 (from an MIT repository)",
        _CWE,
        {"297.txt": "d2e7a4b162e79ef619b0c57c3019adf3d1ae1d12fe3ca11e9a86e4e0df879664"},
    ),
    Entry(
        "COS960",
        "similarity",
        "Huang et al. 2019 (MIT)",
        "thunlp/COS960/037bb9ab0e116f1e1a3ead50d97e971bd277f2df",
        {"COS960_all.txt": "54b91c51723dba2cd9fb7ec1f2643230fc58311442b8c5408cb991d2e6a421a7"},
    ),
    Entry(
        "sib200",
        "topics",
        "SIB-200, Adelani et al. (from an Apache-2.0 repository)",
        "dadelani/sib-200/593cea88519930f776c1a4a1980b6a35b39dca57/data/annotated/zho_Hans",
        {
            "sib200/train.tsv": "76e5b0b6a3e8f8249d0574b8574b00a7cf625f00d0ac681cfe2db43dffcc3000",
            "sib200/dev.tsv": "6725566efdc427daf2ca9fdb557fc803ce6c8e6fee60d6616ac0d8dd194f84fd",
            "sib200/test.tsv": "0c8771f4f51e6097f5cf4086b5532edfdee5f374c58c441574c0925f55e07f47",
        },
    ),
]
_PUBLIC_SENTENCES = [
    Entry(
        "STS-B",
        "sentences",
        "The STS Benchmark, Cer et al. 2017, translated (from an Apache-2.0 repository)",
        "shibing624/text2vec/8e90a0f171286ac9a47b5bf492612a3b38c2d3f5/examples/data/STS-B",
        {"sentences/STS-B.test.data": "a22c0e4dba5d589b8f68feca2c11329031fdaee084c37c30ebea7feea12a3545"},
    ),
    Entry(
        "cmrc2018",
        "retrieval",
        "CMRC 2018, Cui et al. 2019 (CC BY-SA 4.0)",
        "ymcui/cmrc2018/c0eb1b6ba219847457e6af3180da722bbeb656af/squad-style-data",
        {"sentences/cmrc2018_dev.json": "e9ff74231f05c230c6fa88b84441ee334d97234cbb610991cd94b82db00c7f1f"},
    ),
]
_BY_NAME = {
    entry.name.lower(): [entry] for entry in _BUILTIN + _BUILTIN_SENTENCES + _PUBLIC + _PUBLIC_SENTENCES
}

# What each name stands for, in lower case.
NAMES = {
    "builtin": _BUILTIN,
    "public": _PUBLIC,
    "public-sentences": _PUBLIC_SENTENCES,
    "ca8": _CA8,
    **_BY_NAME,
    "cos960_all": _BY_NAME["cos960"],
    "sib-200": _BY_NAME["sib200"],
    "stsb": _BY_NAME["sts-b"],
    "cmrc": _BY_NAME["cmrc2018"],
}
