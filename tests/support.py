"""What several test files share: toy corpora, toy models, and running commands as a user does."""

import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np

from hanvec.corpus.encode import Source, encode
from hanvec.io.funnel import MAIN, Tally, write_funnel
from hanvec.io.shards import pack, shard_path
from hanvec.model.folder import Model, write_model
from hanvec.text.settings import TextSettings
from hanvec.text.tokenizer import Tokenizer
from hanvec.train.run import train
from hanvec.train.settings import ModelSettings

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
TOPICS = [
    line.split()
    for line in """经济 市场 银行 企业 投资 价格 贸易 金融 资金 工业
    中国 美国 日本 法国 英国 德国 俄罗斯 韩国 印度 意大利
    北京 上海 广州 南京 天津 武汉 东京 巴黎 伦敦 柏林
    父亲 母亲 儿子 女儿 妻子 丈夫 爸爸 妈妈 哥哥 姐姐
    学校 大学 学生 老师 教育 考试 课程 数学 科学 知识
    电脑 手机 软件 网络 屏幕 键盘 电视 计算机 硬盘 内存""".splitlines()
]


def topical(lines, seed=0, topics=TOPICS):
    """Paragraphs that each keep to one topic, but for a stray word: GloVe learns nothing from zeros."""
    rng = random.Random(seed)
    return [[*rng.choices(rng.choice(topics), k=11), rng.choice(rng.choice(topics))] for _ in range(lines)]


def prose(lines, seed=0, topics=TOPICS):
    return "".join("，".join(words) + "。\n" for words in topical(lines, seed, topics))


def many_topics(topics=40, words=40, first=0x4E00):
    """Enough invented words for the trainers to deal them into groups."""
    return [[chr(first + topic) + chr(0x6000 + word) for word in range(words)] for topic in range(topics)]


def write_tokens(folder, paragraphs, name=MAIN):
    folder.mkdir(parents=True)
    shard_path(folder, 0).write_bytes(pack([" ".join(words) for words in paragraphs]))
    write_funnel(folder, {name: [Tally("filter")]})
    return folder


def encoded(folder, paragraphs, tokenizer=None):
    tokenizer = tokenizer or Tokenizer(TextSettings())
    source = Source(write_tokens(folder / "tokens", paragraphs))
    encode({MAIN: source}, folder / "encoded", tokenizer)
    return folder / "encoded"


def trained(corpus, out, **settings):
    settings = ModelSettings(**{"algorithm": "skipgram", "size": 24, "min_count": 1, **settings})
    start, encoder = settings.paths(Path())
    return train(settings, corpus, out, out.with_name(f".work-{out.name}"), start, encoder=encoder)


def saved(folder, words, vectors, tokenizer=None):
    (tokenizer or Tokenizer(TextSettings())).save(folder.with_name(f".text-{folder.name}"))
    corpus = {"hash": "0" * 64, "tokens": 1, "sources": {MAIN: {"tokens": 1, "paragraphs": 1, "repeat": 1}}}
    info = {"parameters": {"algorithm": "skipgram"}, "corpus": corpus, "loss": [2.0, 1.0]}
    model = Model(
        list(words), np.arange(len(words), 0, -1), np.asarray(vectors, np.float32), info, folder=folder
    )
    write_model(model, folder, folder.with_name(f".text-{folder.name}"))
    return model


def topic_purity(model, topics):
    """The share of the topics' words whose nearest neighbour is of the same topic."""
    index = {word: row for row, word in enumerate(model.words)}
    labels = np.array([number for number, words in enumerate(topics) for _ in words])
    vectors = np.array(model.vectors[[index[word] for words in topics for word in words]])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors.T - 2 * np.eye(len(vectors))
    return (labels[cosines.argmax(axis=1)] == labels).mean()


def environment(**values):
    return {
        # Importing `flows` here names this checkout as Prefect's home. Each workspace has its own.
        **{name: value for name, value in os.environ.items() if name != "PREFECT_HOME"},
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        **{k: str(v) for k, v in values.items()},
    }


def run(*command, cwd=ROOT, ok=True, **env):
    """No command may show a traceback, whether it succeeds or not."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment(**env),
        capture_output=True,
        text=True,
        errors="replace",
    )
    done.output = done.stdout + done.stderr
    assert "Traceback" not in done.output, done.output
    assert (done.returncode == 0) == ok, done.output
    return done
