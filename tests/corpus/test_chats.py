"""Exports of chats and of social media. Every person is made up."""

import pytest

from hanvec.io.funnel import Tally
from hanvec.sources.read.formats import read_pages
from hanvec.sources.settings import SourceSettings
from hanvec.text.letters import count_characters

CHAT = [("山顶的风", "明天几点集合"), ("爱吃西瓜", "八点：公园门口"), ("山顶的风", "记得带伞\n路上可能下雨")]
SAID = ["明天几点集合", "八点：公园门口", "记得带伞", "路上可能下雨"]


def read(tmp_path, text, **settings):
    (tmp_path / "a.txt").write_text(text, "utf-8")
    pages = read_pages([tmp_path / "a.txt"], SourceSettings(source="x", **settings), tally := Tally(""))
    lines = [" ".join(page.text.split()) for page in pages if page.text.strip()]
    dropped = sum(amounts["characters"] for amounts in tally.dropped.values())
    assert count_characters(text) == count_characters("".join(lines)) + dropped
    return lines


@pytest.mark.parametrize(
    "form",
    [
        "2024-03-01 20:00:0{n} {name}(1000{n})\n{text}\n",
        "2024/3/1 下午 8:00:0{n} 【活跃】{name}<a{n}@example.com>\n{text}\n",
        "2024-03-01 20:00:0{n} {name}\n{text}",
        "{name}(10001) 2024/3/1 20:00:0{n}\n{text}",
        "{name} 2024-03-01 20:00:0{n}\n{text}\n",
        "{name}: 03-01 20:00:0{n}\n{text}\n",
        "————— 2024-03-0{n} —————\n\n{name}  20:0{n}\n\n{text}\n",
        "{name}\n2024年03月01日 20:0{n}\n{text}\n",
        "{name} (2024-03-01 20:00:0{n}):{text}",
        "2024-03-01 20:00:0{n} {name}: {text}",
        "[2024/3/1 20:0{n}] {name}：{text}",
        "{name}:\n{text}\n",
    ],
)
def test_a_chat_loses_its_headers_and_senders(tmp_path, form):
    text = "\n".join(form.format(n=n, name=name, text=text) for n, (name, text) in enumerate(CHAT, 1))
    assert read(tmp_path, text) == SAID
    assert "山顶的风" in "".join(read(tmp_path, text, format="text"))


def test_a_chats_banner_and_notices_go(tmp_path):
    banner = (
        "消息记录（此消息记录为文本格式，不支持重新导入）\n\n==========\n消息分组:我的群聊\n消息对象:爬山\n"
    )
    texts = [
        "爱吃西瓜撤回了一条消息",
        "@山顶的风\u2005他拍了拍我的肩膀[图片]",
        '"爱吃西瓜" 拍了拍 "山顶的风"',
    ]
    body = "".join(f"2024-03-01 20:00:00 山顶的风(10001)\n{text}\n\n" for text in texts)
    assert read(tmp_path, banner + body) == ["他拍了拍我的肩膀"]


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-01 20:00:01 系统启动\n2024-03-01 20:00:02 连接失败\n2024-03-01 20:00:03 连接失败",
        "2024-03-01 20:00 今晚将有大到暴雨\n请注意安全。\n2024-03-02 08:00 地铁三号线恢复运营\n客流平稳。",
        "会议定在 9:00\n请准时参加。\n午餐：\n自助餐。\n晚餐：\n自理。",
        "[公告]明天停水，详见[1]和[附件二]，作者[美]史密斯，数组a[i][i]。",
        "写信到 a@example.com，或者看全文，也可以转发微博给朋友。",
    ],
)
def test_what_only_resembles_a_chat_stays(tmp_path, text):
    assert read(tmp_path, text) == text.split("\n")


@pytest.mark.parametrize(
    ("post", "said"),
    [
        (
            "晚霞真漂亮[鼓掌] //@奶茶:我也看到了//@摄影_师：#风景# 分享http://t.cn/A0b照片",
            "晚霞真漂亮 我也看到了 #风景# 分享 照片",
        ),
        ("回复@夜跑的蜗牛:地铁又晚点[泪][泪][抓狂]", "地铁又晚点"),
        ("[公告][图片]和@夜跑的蜗牛 去公园[哭惹R][tv_微笑][嘚瑟][嘚瑟]", "[公告] 和 去公园"),
        ("转发微博//@奶茶:说得好 展开全文c", "说得好"),
    ],
)
def test_a_post_loses_its_chain_and_codes(tmp_path, post, said):
    assert read(tmp_path, post) == [said]
