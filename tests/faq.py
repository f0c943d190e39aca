"""A toy table of questions and answers, which no model can answer until it is tuned."""

import csv
import random

import numpy as np
from support import TOPICS

WORDS = [word for topic in TOPICS for word in topic]
# An answer names the counterpart of each word in its question.
COUNTERPART = dict(zip(WORDS, WORDS[31:] + WORDS[:31], strict=True))


def faq(count, seed=0):
    rng = random.Random(seed)
    asked = dict.fromkeys(tuple(sorted(rng.sample(WORDS[:30], 4))) for _ in range(count))
    return [("，".join(words) + "？", "，".join(map(COUNTERPART.get, words)) + "。") for words in asked]


def write_table(path, rows, header=("问题", "答案")):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def ndcg(asking, indexing, rows):
    """Of the questions as one model embeds them, among the answers as another does."""
    questions, answers = zip(*rows, strict=True)
    cosines = asking.embed(questions, True) @ indexing.embed(answers, True).T
    ranks = (cosines >= cosines.diagonal()[:, None]).sum(axis=1)
    return np.mean((ranks <= 10) / np.log2(ranks + 1))
