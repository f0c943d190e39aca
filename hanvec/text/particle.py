"""Tell the two words that Taiwan writes 著: Simplified keeps 著 for zhù (显著, 著作) and has 着 for the rest.

Both converters leave most of them alone. These rules read the neighbours, after conversion, and keep 著
where they cannot tell, as after an author's name.
"""

import re

# Last characters of verbs that take the particle, and that seldom end a name.
_VERBS = frozenset(
    "随带味看穿接跟拿身临对抱沿载持想戴示写冒朝打笑放动受趁藏挥拉骑借藉忙坐待顶溢指说含靠挂护顺喊活执引负"
    "留怀背听握连举绕望推担递扶试沉演围盯隔斥衣牵躺吃睡贴提哭领伴凭系装响揣舞过乘陪站附拎踩悬扎托做驶冲捧"
    "抓撑守唱硬碌捂扛急布聚追拖走漫摸摆帮裹迎咽闲抢透住盼按挨浮养染照醒拍吹拽刻喝拄披露续压抬踏迈盖搂点视"
    "流记占揪绎划蹚捏扰勒置逼插趴胶尝奔饿惯嚷包混忍泡瞒跑闪挟逆扯挽争胁控咬夹映缀念呼荡端顾缠爬磨拭射循摇"
    "聊瞅催铺织踮播泛绣裸搬玩换跪飘炖烁赏挺拥诉排喘梳散叨卷找掌烤刮堆唤携掐卧逮睁叫漂粘黏皱挤拦蹬吊躲缩卡"
    "赶扫呆候架挡低憋攥衬蹲送擦锁读弓挣扒闹操欠嚼噎曳砸刷转抚竖垫饰弯洒斗囔叹浴吻捉吸抽探淋伏腾闭绑淌垂搀"
    "吐迫仗叼遮镶束拜挑偷困埋塞昂晃枕捆掖揉敞数涂猜瞧瞪绷罩骂蒙蘸覆遇配酿骗跳闷歪斜眯嗅哼吼拴绊搭晒烧燃淹"
    "盘掩捞摊捡搁攀倚仰俯趿衔啃舔抿撅翘扭敲弹淀滴飞滚开等抖哄劝求陷忆盛凑瘫晾冻熬煮烫搓抹绘画描关有嚣琢嵌"
    "嘱咐踢蹭砍瞰耸挎拂浸泊吮蹦嗦炒炸抵怼揍撒耍拼套弄扇泣挖沾摞薅涌拨兜呛诵吓蒸憬侃怨剃阅"
)
# Verbs too, but names and nouns also end in these: they count only before an object.
_WEAK = frozenset(
    "志本表在向征不行当显发励现起得录证释为述是验满面历传处达下落承理列量长别杂导立存印备意制耀展应合享论"
    "和造光心献生停学索解干就倒力定察约事出击绍空整暖分据成作亮变乎卫侧息查复育爱答跃化通慰使考张认扬算来"
    "集见结热办管错润输任逐报供测封运乐障激赖策步进累警到没觉象慢纵游思览讨联闻奏取切调计寓助耕谈紧充用战"
    "依俟筹惦恋慕涵蕴隐伺侍奉植栽种营建筑居弥蔓延伸缭萦漾沐支统治摧残折蚀袭扮袒赤红黑板苦厚大要将么怎先固"
    "登刊标观注凝审监逛驾教训诲启迪鼓侵吞噬滋哺孕诠阐改塑撞维储评抗添忧弱摩召决高强炼选踪融惑讲横亘砺涤喻"
    "蓄比纳授秉赞害溜保殖足破施括洗寻卖让谋止翻坏收雕恼许限宰因"
)
# Verbs whose last character would mislead.
_LONG_VERBS = (
    *("配合", "结合", "混合", "融合", "契合", "凑合", "迎合", "讨论", "争论", "议论", "谈论", "辩论", "夹杂"),
    *("混杂", "掺杂", "彰显", "凸显", "突显", "更新", "翻译", "标志", "代表", "存在", "象征", "保存", "记录"),
    *("体现", "呈现", "进行", "运行", "讲述", "见证", "传达", "生长", "矗立", "屹立", "思考", "充满", "引导"),
    *("努力", "准备", "前行", "前进", "工作", "奉献", "丰富", "证明", "回应", "讲解", "交谈", "开展", "跳跃"),
    *("站立", "竖立", "排列", "沉默", "付出", "生存", "学习", "介绍", "标注", "服务", "宣告", "体会", "左右"),
    *("震撼", "收获", "堆积", "收拾", "流传", "散发", "想象", "摸索", "安慰", "解释", "从事", "个正", "影响"),
    *("主导", "陈列", "压制", "侍奉", "荒废", "犹豫", "照料", "主宰", "克制", "抑制", "坚挺", "安息", "喘息"),
    *("守卫", "控制", "飘扬", "囚禁", "下降", "上升", "发生", "发展", "变化", "等待", "闪耀", "燃烧"),
)
# 显著, 土著 and their like, whatever follows.
_MARKED = re.compile("(?:[显土卓昭巨知素]|威并|明较)$")
# 名著, 编著 and their like, unless 著 starts a word of the other kind: 理论著重, 草原著火.
_BOOK = frozenset("名专编论译原遗拙撰所合新杂共史旧近")
_ZHUO = re.compile("[手陆火眼力急迷凉想色装墨床魔慌落舰]|重(?![新要])|实|地(?![理方区图质球])|丝[粒点]|生|衣")
_SURE_ZHUO = re.compile("[手陆火眼力]|重(?![新要])")
# 著名, 著作 and their like, unless a verb comes before and the next character starts another word: 随著作品.
_ZHU = re.compile("[名作称述]")
_OTHER_WORD = re.compile(
    "名[为叫字片单牌校义额称声气]|作[为品用业家者战曲物文]|称(?!于|$|[，。；、的])|述[说职]"
)
# What follows an author's 著 as readily as a verb's: 著有, 著文, 著《.
_EITHER = re.compile("[有书文成于录者写译的《〈（(]|史(?![诗料无前上])|[此该]书")
# 著书 and 著有《, unless the verb before is one that takes a book, or the next word is another.
_WRITING = re.compile("书(?![包本架桌页籍信香写法卷画名])|有[《〈]")
_HANDLING = frozenset("看读拿捧抱背带翻念提夹放摆堆装握举盯啃扛藏接随")
# How authors write. No particle follows these.
_MANNERS = ("专心", "潜心", "发愤", "闭门", "隐居", "修身", "一生", "毕生", "终身", "平生", "相关", "有关")
_STOP = re.compile(r"[，。；、：！？…,.;:）)」”\s]|$")
# Common surnames that are seldom words by themselves.
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙朱胡郭何林罗郑梁谢宋唐韩冯邓曹彭萧肖董袁潘蒋蔡杜叶魏苏吕丁沈姚卢姜崔钟谭陆汪范"
    "廖贾夏韦邹孟熊秦邱尹薛侯陶贺郝龚邵戴孔汤"
)
_BEFORE_AUTHOR = "由是为代朝（(》"
# Three characters that start a clause, and may be a name.
_NAME = re.compile(rf"(?:\A|[\W{_BEFORE_AUTHOR}])[{_SURNAMES}]\w\w\Z")


def mend_particle(text: str) -> str:
    """Write 着 for each 著 that is not zhù. The text is Simplified, and keeps its length."""
    return re.sub("著", _reading, text)


def _reading(match: re.Match[str]) -> str:
    text, at = match.string, match.start()
    before = text[max(at - 4, 0) : at].rpartition("\n")[2]
    after = text[at + 1 : at + 4].partition("\n")[0]
    return "着" if _is_particle(before, after) else "著"


def _is_particle(before: str, after: str) -> bool:
    last, word = before[-1:], before[-2:]
    verb = word in _LONG_VERBS or last in _VERBS
    if word in _MANNERS:
        return bool(_ZHUO.match(after))
    if _ZHU.match(after):
        return verb and last not in "有等" and bool(_OTHER_WORD.match(after))
    if _WRITING.match(after):
        return last in _HANDLING and not after.startswith("有")
    if word in _LONG_VERBS:
        return True
    if _MARKED.search(word):
        return False
    if last in _BOOK:
        return bool(_SURE_ZHUO.match(after))
    if not _STOP.match(after) and not _EITHER.match(after):
        return verb or last in _WEAK or bool(_ZHUO.match(after))
    # 找不著 and 用得著 are verbs.
    if last in ("不", "得"):
        return not after.startswith(("书", "录", "文", "于"))
    # 等著 before a title or a stop is "and others".
    if last == "等":
        return False
    if _NAME.search(before):
        # 王伟笑著 is a name and a verb, and 由李清照著 is a name alone.
        return verb and before[0] not in _BEFORE_AUTHOR
    return verb
