"""The data of the report's word lookup and 3-D view."""

import base64
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from opencc import OpenCC
from threadpoolctl import threadpool_limits

from hanvec.model.folder import read_model
from hanvec.report.views.projection import principal_points
from hanvec.scoring.scorers.lookup import UNKNOWN, Lookup
from hanvec.text.tokenizer import Tokenizer

# How many of each model's commonest words have their neighbours on the page, at about 100 bytes a model.
COMMONEST = 3000
# A Bloom filter of this many bits a word, and hashes, takes one unknown word in 1,700 for a known one.
BITS, HASHES = 16, 8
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


def word_data(folders: dict[str, Path], chosen: list[str] | None) -> dict[str, Any]:
    """Return the data of `view.js`. Each word is written once, and is a number wherever else it occurs."""
    listed, vocabulary, models = [], dict[str, None](), []
    for name, folder in folders.items():
        space = Lookup(read_model(folder))
        models.append({"name": name, **_view(space, chosen)})
        shown = [point["word"] for point in models[-1]["points"]]
        listed += [*shown, *space.words[:COMMONEST]]
        vocabulary |= dict.fromkeys(space.words)
        if len(models) == 1:  # a reader's first clicks are on the neighbours in the best model's view
            listed += [word for near in space.neighbours(shown).values() for word in near]
    listed = list(dict.fromkeys(listed))

    numbers = {word: number for number, word in enumerate(listed)}
    for model, folder in zip(models, folders.values(), strict=True):
        near = Lookup(read_model(folder)).neighbours(listed)
        model["near"] = [
            [
                [numbers.setdefault(other, len(numbers)), round(100 * cosine)]
                for other, cosine in near.get(word, {}).items()
            ]
            for word in listed
        ]
    return {
        "models": models,
        "words": list(numbers),
        "listed": len(listed),
        "groups": ["your report.words"] if chosen else [*GROUPS, "common words that stand in"],
        "known": {"bits": _bloom_filter(vocabulary), "hashes": HASHES},
        **_other_spellings(vocabulary, space.served.tokenizer),
    }


def _view(space: Lookup, chosen: list[str] | None) -> dict[str, Any]:
    """Lay out the `chosen` words, or the everyday ones with common words in place of those that it lacks."""
    wanted = dict.fromkeys(chosen, 0) if chosen else EVERYDAY
    rows = dict(zip(wanted, space.rows(list(wanted)).tolist(), strict=True))
    groups = {row: wanted[word] for word, row in rows.items() if row != UNKNOWN}
    if not chosen:
        common = [
            row for row, word in enumerate(space.words[:COMMONEST]) if len(word) > 1 and row not in groups
        ]
        groups |= dict.fromkeys(common[: len(EVERYDAY) - len(groups)], len(GROUPS))
    with threadpool_limits(1):
        points, variance = (
            principal_points(space.unit(np.array(list(groups)))) if groups else (np.zeros(0), 0.0)
        )
    return {
        "points": [
            {"word": space.words[row], "at": point.round(3).tolist(), "group": groups[row]}
            for row, point in zip(groups, points, strict=True)
        ],
        "missing": [word for word, row in rows.items() if row == UNKNOWN],
        "variance": round(variance, 2),
    }


def _bloom_filter(words: Collection[str]) -> str:
    """Return, in base64, the bits that tell the page whether a model has a word. `view.js` hashes alike."""
    hashes = np.fromiter((zlib.crc32(word.encode()) for word in words), np.uint32)
    steps = (hashes >> 17 | hashes << 15).astype(np.int64)
    bits = np.zeros(BITS * len(words) + 1024, bool)
    bits[(hashes + np.arange(HASHES)[:, None] * steps) % len(bits)] = True
    return base64.b64encode(np.packbits(bits).tobytes()).decode()


def _other_spellings(vocabulary: Collection[str], tokenizer: Tokenizer) -> dict[str, dict[str, str]]:
    """Return what the page needs to convert a word as the models do.

    `letters` maps single characters, as 經 to 经. `phrases` then mends the words in which conversion goes by
    context, as 随著 to 随着. They are found by writing the vocabulary in Taiwan's and Hong Kong's scripts.
    """
    every = list(map(chr, range(0x3400, 0xA000)))
    letters = {old: new for old, new in zip(every, tokenizer.words(every), strict=True) if new != old}
    text, table = "\n".join(vocabulary), str.maketrans(letters)
    written = (
        form for script in ("s2tw", "s2twp", "s2hk") for form in OpenCC(script).convert(text).split("\n")
    )
    forms = sorted({form for form in written if form.translate(table) not in vocabulary})
    words = zip(forms, tokenizer.words(forms), strict=True)
    return {
        "letters": letters,
        "phrases": {form.translate(table): word for form, word in words if word in vocabulary},
    }
