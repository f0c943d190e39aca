"""A dump through `extract` and `convert`: a page's own conversion, and the funnel's account of templates."""

import json
import re

import pytest
from dump_site import dump_xml

from hanvec.io.funnel import MAIN, read_funnel
from hanvec.io.shards import list_shards, map_shards, read_shard
from hanvec.sources.extract import extract
from hanvec.sources.settings import SourceSettings
from hanvec.text.convert import convert
from hanvec.text.settings import ConvertSettings, TextSettings
from hanvec.text.tokenizer import Tokenizer

RULES = "{{NoteTA|G1=IT|1=zh-hans:格林;zh-hant:葛林;|2=卜倫=>zh-cn:布伦;|3=zh-tw:矽;zh-cn:硅}}\n"


@pytest.fixture
def dump(tmp_path, monkeypatch):
    monkeypatch.setenv("HANVEC_WORKERS", "1")

    def write(*pages):
        path = tmp_path / "dump.xml"
        path.write_bytes(dump_xml({f"页{number}": page for number, page in enumerate(pages)}))
        return path

    return write


@pytest.mark.parametrize(("name", "count"), [("wikitext", 56), ("wikitext-2", 29)])
def test_shared_cases(shared, dump, cli, name, count):
    cases = [json.loads(line) for line in (shared / f"cases/{name}.jsonl").read_text().splitlines()]
    assert len(cases) == count
    for case in cases:
        text = cli("text", dump(case["wikitext"]), "--until", "convert", *case.get("args", [])).out
        assert all(keep in text for keep in case["keep"]), (case, text)
        assert not any(drop in text for drop in case["drop"]), (case, text)


def test_real_pages_keep_no_markup_and_no_appendix(shared, cli, monkeypatch):
    monkeypatch.setenv("HANVEC_WORKERS", "1")
    text = cli("text", shared / "data/dumps/zhwiki-head.xml.bz2", "--until", "convert").out
    assert len(text) > 130_000
    assert not re.findall(r"\{\{|\}\}|\[\[|\]\]|-\{|\}-|<ref|ISBN|https?:|[\0-\t\v-\x1f]", text)
    assert not {"参考文献", "外部链接", "外部连结", "参见"} & set(text.splitlines())


@pytest.mark.parametrize("engine", ["zhconv", "opencc"])
@pytest.mark.parametrize(
    ("page", "locale", "text"),
    [
        ("趙-{乾}-看著-{雲}-，雲很乾淨。", "zh-hans", "赵乾看着雲，云很干净。"),
        ("隨-{著}-時間，{{不轉換|滑鼠}}成了滑鼠。", "zh-cn", "随著时间，滑鼠成了鼠标。"),
        ("-{zh-hans:乾;zh-hant:乹}-與-{zh-hant|雲}-", "zh-hans", "乾与云"),
        ("雲<br>-{ 雲端<br>雲 }- 雲\n-{\n* 雲一\n}-", "zh-hans", "云\n雲端\n雲 云\n雲一"),
        ("他的滑-{}-鼠", "zh-cn", "他的滑鼠"),
        (RULES + "葛林與卜倫研究矽，-{葛林}-不變。", "zh-cn", "格林与布伦研究硅，葛林不变。"),
        (RULES + "葛林與卜倫研究矽。", "zh-hans", "葛林与卜伦研究矽。"),
        ("-{A|zh-cn:[[布伦]];zh-tw:[[卜倫]]}-來了。\n\n卜倫又走了。", "zh-cn", "布伦来了。\n布伦又走了。"),
        ("-{H|zh-cn:甲;zh-tw:卜倫}--{H|zh-cn:乙;zh-tw:卜倫納}-卜倫納和卜倫", "zh-cn", "乙和甲"),
    ],
)
def test_a_page_steers_its_own_conversion(dump, cli, engine, page, locale, text):
    shown = cli("text", dump(page), "--until", "convert", "--convert", engine, "--locale", locale).out
    assert shown == text + "\n"


def test_a_rule_stays_on_its_page(dump, cli):
    path = dump(RULES + "葛林在此。", "葛林在彼。")
    assert cli("text", path, "--until", "convert", "--locale", "zh-cn").out == "格林在此。\n葛林在彼。\n"


@pytest.mark.parametrize("options", [("--until", "extract"), ("--until", "convert", "--convert", "none")])
def test_hints_are_never_shown_and_never_hide_a_repeat(dump, cli, options):
    path = dump(RULES + "葛林叫趙-{乾}-。", "葛林叫趙乾。")
    assert cli("text", path, *options).out == "葛林叫趙乾。\n"


def test_hints_travel_in_the_shards_and_are_not_counted(dump, tmp_path):
    path = dump(RULES + "卜倫叫趙-{乾}-。")
    extracted = extract([path], tmp_path / "extracted", SourceSettings(source=str(path)))
    step = Tokenizer(TextSettings(convert=ConvertSettings(locale="zh-cn"))).step("convert")
    converted = map_shards("convert", step, tmp_path / "extracted", tmp_path / "converted")
    assert read_shard(list_shards(tmp_path / "converted")[0]) == ["布伦叫赵乾。"]
    assert (
        extracted.given["characters"] == converted.taken["characters"] == converted.given["characters"] == 6
    )


def test_the_funnel_counts_broken_sentences_and_names_the_costliest_templates(dump, cli, tmp_path):
    pages = [f"{'长' * number}河有{{{{模板{number}}}}}米。第{number}句完好。" for number in range(25)]
    path = dump(*pages, "{{Infobox|名=" + "长" * 99 + "}}{{PRC admin/data/11/01|" + "长" * 50 + "}}")
    shown = cli("text", path, "--until", "extract", "--funnel")
    assert shown.out.splitlines() == [f"第{number}句完好。" for number in range(25)]
    assert "broken sentences: 400 characters, 25 sentences" in shown.err

    costliest = {"PRC admin/data": 50} | {f"模板{number}": number + 4 for number in range(24, 5, -1)}
    assert re.findall(r"\{\{(.*)\}\}: \d", shown.err) == list(costliest)
    extract([path], tmp_path / "extracted", SourceSettings(source=str(path), public=True))
    assert read_funnel(tmp_path / "extracted")[MAIN][0].templates == costliest


@pytest.mark.parametrize(
    "text",
    [
        *("旗帜飘扬着。", "营中囚禁着大约百人", "地位不断下降着，", "他看着书。", "身着红衣", "王伟笑着，"),
        *("他发愤著史", "仍在继续著书。", "闭门著书", "李清照著有《词论》", "此书由李清照著，", "曹明宗著，"),
    ],
)
def test_the_particle_is_told_from_writing(text):
    assert convert(ConvertSettings(), text.replace("着", "著")) == text
