"""`filter.keep: chinese`, and the signs of a query."""

import pytest

from hanvec.io.funnel import Tally
from hanvec.text.filter import FOREIGN_TEXT
from hanvec.text.settings import TextSettings
from hanvec.text.signs import has_meaning, signed
from hanvec.text.tokenizer import Tokenizer

CHINESE = Tokenizer(TextSettings())
HAN = Tokenizer(TextSettings(filter={"keep": "han"}), stopwords=("的",))


def trained_on(text, tally=None, tokenizer=CHINESE):
    spaced = tokenizer.step("segment")([text], Tally("segment"))
    return " ".join(tokenizer.step("filter")(spaced, tally or Tally("filter")))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("穿T恤和t恤，做b超", "穿 t恤 和 t恤 做 b超"),
        ("补维生素C、维生素 B12和辅酶Q10", "补 维生素c 维生素b12 和 辅酶q10"),
        ("2型糖尿病，Ⅱ型呼吸衰竭，1型为主", "2型糖尿病 Ⅱ型呼吸衰竭 1型 为主"),
        ("α受体，β-内酰胺酶，TNF-α，T细胞", "α受体 β-内酰胺酶 tnf-α t细胞"),
        ("做ＣＴ和DNA，用iPhone 15 Pro Max上5G", "做 ct 和 dna 用 iphone pro max 上 5g"),
        ("查CT,MRI,PET,DSA,ECG,EEG等", "查 ct mri pet dsa ecg eeg 等"),
        ("用Type C端口，因素A", "用 type c 端口 因素 a"),
        ("他说this is a good idea，2024年，涨3.5%", "他 说 年 涨"),
        ("见https://example.com/a/b和CT", "见 和 ct"),
        ("希腊语：Αθήνα", "希腊语"),
        ("Hello world", ""),
    ],
)
def test_the_words_of_chinese_text_stay(text, tokens):
    assert trained_on(text) == tokens
    assert " ".join(CHINESE.tokens(text)) == (tokens or "hello world")
    assert all(CHINESE.word(token) == token for token in tokens.split())


def test_foreign_runs_are_counted_and_a_term_survives_them():
    tally, tokenizer = Tally("filter"), Tokenizer(TextSettings(), ("Wi-Fi",))
    assert trained_on("他说 we have no wi-fi here", tally, tokenizer) == "他 说 Wi-Fi"
    assert tally.dropped[FOREIGN_TEXT] == {"tokens": 4, "characters": 12}


def test_other_settings_and_given_breaks_join_nothing():
    assert HAN.cut(["2型糖尿病补维生素C"]) == ["2 型 糖尿病 补 维生素 C"]
    assert CHINESE.step("filter", segmented=True)(["维生素 C"], Tally("filter")) == ["维生素 c"]
    split = Tokenizer(TextSettings(), frequencies=(("维生素C", 0),))
    assert split.tokens("维生素C和维生素A") == ["维生素", "c", "和", "维生素a"]


def test_what_a_query_loses_is_named_with_its_key():
    assert HAN.why_dropped("维生素A。") == "filter.keep: han drops Latin words ('A')"
    assert HAN.why_dropped("维生素的作用。") == "filter.stopwords lists it ('的')"
    assert CHINESE.why_dropped("维生素A，CT") == CHINESE.why_dropped("。") == ""
    assert CHINESE.kept(["CT", "5G", "5", "，"]) == ["ct", "5g", None, None]


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("气温－5度", ["-5"]),
        ("HBsAg（+），HBeAg(-)", ["(+)", "(-)"]),
        ("Rh-的人，尿糖-。", ["(-)", "(-)"]),
        ("≥60岁，白细胞↑", ["≥60", "↑"]),
        ("3-5天——好，Wi-Fi", []),
    ],
)
def test_signs_that_carry_meaning_are_tokens(text, signs):
    tokens = CHINESE.cut([text], signs=True)[0].split()
    assert [token for token in tokens if has_meaning(token) and not token[0].isalnum()] == signs
    assert len(signed(text)) == len(signs)
