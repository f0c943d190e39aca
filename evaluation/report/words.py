"""The words on show: their nearest neighbours, and their places in three dimensions."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from evaluation.scorers.lookup import UNKNOWN, Lookup
from hanvec.model.folder import Model
from hanvec.model.neighbours import Search

NEIGHBOURS = 8
# Ten kinds of ten words. Each kind has its colour.
EVERYDAY = """
    经济 市场 银行 企业 投资 价格 贸易 金融 资金 工业
    中国 美国 日本 法国 英国 德国 俄罗斯 韩国 印度 意大利
    北京 上海 广州 南京 天津 武汉 深圳 重庆 西安 杭州
    父亲 母亲 儿子 女儿 妻子 丈夫 孩子 哥哥 姐姐 朋友
    学校 大学 学生 老师 教育 考试 课程 数学 科学 知识
    音乐 电影 小说 艺术 文学 诗歌 演员 作家 舞蹈 京剧
    足球 篮球 比赛 冠军 运动员 教练 游泳 体育 决赛 奥运会
    电脑 手机 软件 网络 屏幕 键盘 电视 电池 硬盘 内存
    医院 医生 病人 疾病 治疗 手术 健康 药品 护士 患者
    高兴 喜欢 满意 失望 快乐 痛苦 担心 感动 幸福 紧张""".split()  # noqa: SIM905


def view_words(model: Model, chosen: list[str] | None) -> dict[str, Any]:
    """Where the model lacks some of the everyday words, its own commonest ones stand in."""
    space, words = Lookup(model), chosen or EVERYDAY
    found = space.rows(words).tolist()
    kinds = {row: 0 if chosen else place // 10 for place, row in enumerate(found) if row != UNKNOWN}
    for row, word in enumerate([] if chosen else model.words):
        if len(kinds) == len(EVERYDAY):
            break
        if len(word) > 1:
            kinds.setdefault(row, 10)
    view = {"missing": [word for word, row in zip(words, found, strict=True) if row == UNKNOWN], "words": []}
    if not kinds:
        return view | {"variance": 0}
    rows = np.array(list(kinds))
    points, variance = principal_points(space.unit(rows))
    with threadpool_limits(1):  # so that every sum is the same on any machine's number of cores
        nearest = Search(space.vectors).nearest(space.unit(rows), NEIGHBOURS, [[row] for row in kinds])
    names = [[model.words[row] for row, _ in near] for near in nearest]
    shown = [
        {"word": model.words[row], "kind": kinds[row], "at": point, "near": near}
        for row, point, near in zip(kinds, points.round(3).tolist(), names, strict=True)
    ]
    return view | {"words": shown, "variance": round(variance, 2)}


def principal_points(vectors: np.ndarray) -> tuple[np.ndarray, float]:
    """The first three principal components, within the unit ball, and the share of variance they keep."""
    with threadpool_limits(1):
        left, strengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0, dtype=float), full_matrices=False)
    points = np.zeros((len(vectors), 3))
    points[:, : len(strengths)] = (left * strengths)[:, :3]
    # An axis's sign is arbitrary: fix it, so that it does not depend on the LAPACK build.
    points *= np.sign(points[np.abs(points).argmax(axis=0), range(3)])
    points /= max(np.linalg.norm(points, axis=1).max(), 1e-9)
    return points + 0.0, float(np.sum(strengths[:3] ** 2) / max(np.sum(strengths**2), 1e-18))
