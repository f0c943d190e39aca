"""The words on show: their nearest neighbours, and their places in three dimensions."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from hanvec.model.folder import Model
from hanvec.model.neighbours import Search
from hanvec.parallel import workers
from hanvec.progress import progress
from hanvec.report.views.projection import principal_points
from hanvec.scoring.scorers.lookup import UNKNOWN, Lookup
from hanvec.text.tokenizer import Tokenizer

NEIGHBOURS = 10
# How many of each model's commonest words can be looked up. Each costs the page about 100 bytes a model.
COMMONEST = 3000
# Words searched at a time. It is fixed, so that every sum is the same on any number of threads.
CHUNK = 256
GROUPS = {
    "economy": "经济 市场 银行 企业 投资 价格 贸易 金融 资金 工业",
    "countries": "中国 美国 日本 法国 英国 德国 俄罗斯 韩国 印度 意大利",
    "cities": "北京 上海 广州 南京 天津 武汉 深圳 重庆 西安 杭州",
    "family": "父亲 母亲 儿子 女儿 妻子 丈夫 孩子 哥哥 姐姐 朋友",
    "school": "学校 大学 学生 老师 教育 考试 课程 数学 科学 知识",
    "arts": "音乐 电影 小说 艺术 文学 诗歌 演员 作家 舞蹈 京剧",
    "sport": "足球 篮球 比赛 冠军 运动员 教练 游泳 体育 决赛 奥运会",
    "computers": "电脑 手机 软件 网络 屏幕 键盘 电视 电池 硬盘 内存",
    "health": "医院 医生 病人 疾病 治疗 手术 健康 药品 护士 患者",
    "feelings": "高兴 喜欢 满意 失望 快乐 痛苦 担心 感动 幸福 紧张",
}
EVERYDAY = {word: kind for kind, words in enumerate(GROUPS.values()) for word in words.split()}


def view_words(model: Model, chosen: list[str] | None, more: Sequence[str] = ()) -> dict[str, Any]:
    """Lay out the `chosen` or the everyday words, and find the neighbours of those and of `more`.

    Where the model lacks some of the everyday words, its own commonest ones stand in.
    """
    space = Lookup(model)
    wanted = dict.fromkeys(chosen, 0) if chosen else EVERYDAY
    found = dict(zip(wanted, space.rows(wanted).tolist(), strict=True))
    kinds = {row: wanted[word] for word, row in found.items() if row != UNKNOWN}
    for row, word in enumerate([] if chosen else model.words):
        if len(kinds) == len(EVERYDAY):
            break
        if len(word) > 1:
            kinds.setdefault(row, len(GROUPS))
    neighbours = _neighbours(space, [*kinds, *(space.index[word] for word in more if word in space.index)])
    points, variance = np.zeros((0, 3)), 0.0
    if kinds:
        with threadpool_limits(1):
            points, variance = principal_points(space.unit(np.array(list(kinds))))
    shown = []
    for (row, kind), point in zip(kinds.items(), points.round(3).tolist(), strict=True):
        word = model.words[row]
        shown.append({"word": word, "kind": kind, "at": point, "near": [w for w, _ in neighbours[word]]})
    return {
        "words": shown,
        "missing": [word for word, row in found.items() if row == UNKNOWN],
        "variance": round(variance, 2),
        "neighbours": neighbours,
    }


def packed(views: dict[str, dict[str, Any]], tokenizer: Tokenizer, chosen: bool) -> dict[str, Any]:
    """Return the data of `view.js`. Each word is written once, and is a number wherever else it occurs."""
    listed = list(dict.fromkeys(word for view in views.values() for word in view["neighbours"]))
    numbers = {word: number for number, word in enumerate(listed)}

    def flat(neighbours: list[tuple[str, float]]) -> list[int]:
        pairs = ((numbers.setdefault(word, len(numbers)), round(100 * cosine)) for word, cosine in neighbours)
        return [value for pair in pairs for value in pair]

    models = [
        {
            "name": name,
            "points": [{"word": one["word"], "at": one["at"], "group": one["kind"]} for one in view["words"]],
            "missing": view["missing"],
            "variance": view["variance"],
            "near": [flat(view["neighbours"].get(word, [])) for word in listed],
        }
        for name, view in views.items()
    ]
    return {
        "models": models,
        "words": list(numbers),
        "listed": len(listed),
        "groups": ["your report.words"] if chosen else [*GROUPS, "common words that stand in"],
        "letters": _other_forms(listed, tokenizer),
    }


def _neighbours(space: Lookup, rows: list[int]) -> dict[str, list[tuple[str, float]]]:
    rows = list(dict.fromkeys(rows))
    search, found = Search(space.vectors), []

    def nearest(start: int) -> list[list[tuple[int, float]]]:
        chunk = rows[start : start + CHUNK]
        return search.nearest(space.unit(np.array(chunk)), NEIGHBOURS, [[row] for row in chunk])

    with (
        threadpool_limits(1),
        ThreadPoolExecutor(workers()) as pool,
        progress("neighbours", len(rows), "words") as advance,
    ):
        for lists in pool.map(nearest, range(0, len(rows), CHUNK)):
            found += lists
            advance(len(lists))
    return {
        space.words[row]: [(space.words[other], cosine) for other, cosine in near]
        for row, near in zip(rows, found, strict=True)
    }


def _other_forms(words: Iterable[str], tokenizer: Tokenizer) -> dict[str, str]:
    """Map characters of the other script to those of `words`, so that the page finds 经济 for 經濟."""
    used = set("".join(words))
    letters = list(map(chr, range(0x4E00, 0xA000)))
    forms = zip(letters, tokenizer.words(letters), strict=True)
    return {letter: form for letter, form in forms if form != letter and form in used}
