"""Keep only what people wrote in exports of QQ, WeChat and Weibo: no headers, senders, reposts or codes."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from hanvec.io.funnel import Tally
from hanvec.sources.read.page import Page
from hanvec.text.letters import count_characters

_DAY = r"(?:\d{2,4}[-/.年])?\d\d?[-/.月]\d\d?日?(?: *(?:星期|周).)?"
_CLOCK = r"(?:[上下中]午|晚上|凌晨)? *\d\d?:\d\d(?::\d\d)?(?: *[AP]M)?"
_TIME = rf"[\[(（【]?(?:{_DAY},? *)?{_CLOCK}[\])）】]?"
_NAME = r"(?P<name>[^\s，。:：][^，。:：]{0,59}?)"
# The ways to head a message with its sender and time. Each is matched against a line and the one after it.
_HEADERS = [
    re.compile(pattern)
    for pattern in (
        rf"{_TIME} *-? *{_NAME} *[:：](?!\d|//) *",
        rf"{_NAME}(?: +|(?<=[)>])|(?=[\[(（【])){_TIME} *[:：](?!\d) *",
        rf"{_TIME} +(?P<name>[^\n。]{{1,60}})(?=\n)",
        rf"{_NAME}(?=\n{_TIME}$)",
        rf"{_NAME}(?:[:：] *| +|(?<=[)>])|(?=[\[(（【])){_TIME}(?=\n)",
        r"(?P<name>[^\s，。:：][^，。:：\n]{0,15})[:：](?=\n)",
    )
]
_ACCOUNT = re.compile(r"[(（]\d{5,}[)）]|<\S+@\S+>|wxid_")
# Lines that the program wrote.
_NOTICE = re.compile(
    rf"={{8,}}|[-—\s]*+(?:{_DAY}|{_TIME})[-—\s]*|日期[:：] *{_DAY}|Dear:"
    r"|消息[记記][录錄]（.*|消息(?:分[组組]|[对對]象)[:：].*|以上是打招呼的..|你已添加了.*可以开始聊天了。?"
    r"|.{0,60}(?:撤回了一[条條](?:成员)?消息|加入了群聊|加入本群|退出了群聊|领取了你的红包)。?"
    r"|.{0,60}的聊天[记記][录錄]如下.{0,9}|(?:我|[\"“].{1,30}[\"”]) ?拍了拍 ?(?:我$|自己|[\"“]).{0,40}"
)
# What the programs write in square brackets in place of an attachment or an emoticon.
_CODES = frozenset(
    """
    图片 圖片 表情 动画表情 動畫表情 自定义表情 语音 語音 视频 視頻 小视频 影片 貼圖 文件 链接 連結 位置
    名片 红包 QQ红包 微信红包 转账 微信转账 闪照 聊天记录 小程序 视频号 语音通话 视频通话 引用 分享 戳一戳
    窗口抖动 合并转发 音乐 微笑 撇嘴 色 发呆 得意 流泪 害羞 闭嘴 睡 大哭 尴尬 发怒 调皮 呲牙 惊讶 难过 酷
    冷汗 囧 抓狂 吐 偷笑 可爱 愉快 白眼 傲慢 饥饿 困 惊恐 流汗 憨笑 大兵 悠闲 奋斗 咒骂 疑问 嘘 晕 折磨 疯了
    衰 骷髅 敲打 再见 擦汗 抠鼻 鼓掌 糗大了 坏笑 左哼哼 右哼哼 哈欠 鄙视 委屈 快哭了 阴险 亲亲 吓 可怜 菜刀
    西瓜 啤酒 篮球 乒乓 咖啡 饭 猪头 玫瑰 凋谢 示爱 嘴唇 爱心 心碎 蛋糕 闪电 炸弹 刀 足球 瓢虫 便便 月亮
    太阳 礼物 拥抱 强 弱 握手 胜利 抱拳 勾引 拳头 差劲 爱你 爱情 飞吻 跳跳 发抖 怄火 转圈 磕头 回头 跳绳
    投降 激动 献吻 笑脸 生病 脸红 破涕为笑 恐惧 失望 无语 嘿哈 捂脸 奸笑 机智 皱眉 耶 吃瓜 加油 汗 天啊
    社会社会 旺柴 好的 打脸 哇 翻白眼 让我看看 叹气 苦涩 裂开 合十 庆祝 發 福 烟花 爆竹 蜡烛 斜眼笑 笑哭
    泪奔 无奈 托腮 卖萌 喷血 惊喜 小纠结 我最美 眨眼睛 摸鱼 敬礼 狗头 泪 哈哈 嘻嘻 呵呵 挖鼻 挖鼻屎 吃惊
    挤眼 馋嘴 拜拜 黑线 哼 怒 怒骂 心 伤心 悲伤 思考 太开心 懒得理你 打哈欠 打哈气 睡觉 钱 花心 抱抱 顶 感冒
    疑惑 赞 给力 威武 围观 浮云 神马 萌 织 话筒 鲜花 熊猫 兔子 奥特曼 干杯 飞机 照相机 微风 下雨 钟 不要 来
    允悲 笑cry 二哈 喵喵 摊手 跪了 憧憬 并不简单 笑而不语 费解 舔屏 污 作揖 酸 打call 求饶 哇哦 彩虹屁
    抱一抱 单身狗 送花花 给你小心心 好喜欢 好爱哦 求关注 偷乐 笑哈哈 羞嗒嗒 赞啊 泪流满面 带感 得意地笑
    做鬼脸 崩溃 互粉 男孩儿 女孩儿 绿丝带 围脖 沙尘暴 可怜兮兮 傻眼 睡着 锦鲤 比心 大笑 感谢 淚 發呆 流淚
    閉嘴 尷尬 發怒 調皮 驚訝 難過 可愛 驚恐 疑問 暈 再見 壞笑 鄙視 陰險 親親 可憐 愛心 擁抱 強 勝利 讚 捂臉
    doge good ok no haha emm cry 666 smile grin facepalm thumbsup rose sob joyful chuckle lol hey concerned
    photo image video voice sticker file link emoji
    """.split()  # noqa: SIM905
)
_BRACKETS = re.compile(r"(?>(?:\[[^\[\]\s]{1,12}\])+)")
# The codes of Xiaohongshu, of Bilibili's sets and of QQ Zone.
_CODE_FORM = re.compile(r"[^\0-\x7f]+R|\w*[^\0-\x7f]_\w+|tv_\w+|/?em")
_REPOST = re.compile(
    r"// ?@[\w-]{1,30}(?: ?[:：]|(?=\s|//|$))|回[复復覆] ?@[\w-]{1,30} ?[:：]|https?://t\.cn/[0-9A-Za-z]+"
    r"|(?<![^\s:：])[转轉][发發]微博。?(?![^\s/])|O?网页链接(?!\w)|(?:展开全文c?|收起全文d?)(?!\w)",
)
_MENTION = re.compile(r"(?<![0-9A-Za-z._-])@(?:所有人|全[体體]成[员員]|[\w-]{1,20}+(?!\.?\w))[:：]?")
_SIGNS = ("[", "@", "微博", "t.cn/", "全文", "网页链接")


def header_of(lines: list[str]) -> re.Pattern[str] | None:
    """Return the pattern that heads each message, if these first lines of a file are those of a chat."""
    lines = [line.strip()[:200] for line in lines if line.strip()][:300]
    pairs = [f"{line}\n{after}" for line, after in pairwise([*lines, ""])]
    is_export = bool(lines) and bool(re.match("消息[记記][录錄]（|.{0,60}的聊天[记記][录錄]如下", lines[0]))
    best, most = None, 0
    for header in _HEADERS:
        found = [header.match(pair) for pair in pairs]
        names = [match["name"] for match in found if match]
        is_timed = header is not _HEADERS[-1]
        # A log or a list of headlines has times too, but no few senders, and no message below each time.
        has_senders = len(set(names)) <= 0.7 * len(names) or (
            is_timed and all(len(name) <= 6 or _ACCOUNT.search(name) for name in names)
        )
        empty = sum(one.string[one.end()] == "\n" for one, after in pairwise(found) if one and after)
        is_enough = len(names) >= max(2, len(lines) / (8 if is_timed else 3)) and 2 * empty < len(names) - 1
        if len(names) > most and (is_export or (has_senders and is_enough)):
            best, most = header, len(names)
    return best


def messages(lines: Iterable[str], header: re.Pattern[str], tally: Tally) -> Iterator[tuple[int, str]]:
    """Yield the lines of a chat's messages, each with its number."""
    for number, (line, after) in enumerate(pairwise(map(str.strip, chain(lines, [""]))), 1):
        found = header.match(f"{line[:200]}\n{after[:200]}")
        text = line[found.end() :] if found else line
        text = "" if _NOTICE.fullmatch(text) else _MENTION.sub(" ", _REPOST.sub(" ", text))
        tally.skip("headers and senders of chats", characters=count_characters(line) - count_characters(text))
        yield number, text


def without_codes(page: Page, tally: Tally) -> Page:
    """Remove a post's `//@name:` chain and codes such as `[图片]`, and with them its `@name`s."""
    if not any(map(page.text.__contains__, _SIGNS)):
        return page
    text = _REPOST.sub(" ", _BRACKETS.sub(_without_known, page.text))
    if text == page.text:
        return page
    text = _MENTION.sub(" ", text)
    tally.skip("reposts and emoticon codes", characters=count_characters(page.text) - count_characters(text))
    return page._replace(text=text)


def _without_known(run: re.Match[str]) -> str:
    """Remove the codes from a run of brackets. Any word that the run repeats is one too."""
    words = run[0][1:-1].split("][")
    repeated = {word for word, after in pairwise(words) if word == after and not word.isascii()}
    is_code = (word.lower() in _CODES or word in repeated or _CODE_FORM.fullmatch(word) for word in words)
    return "".join(" " if code else f"[{word}]" for word, code in zip(words, is_code, strict=True))
