"""Promises: chunking loses no text, every passage fits the model, and an edit moves only nearby cuts."""

import base64
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from cortexd.common.cleaning import clean
from cortexd.common.dates import iso
from cortexd.formats.files import text_in
from cortexd.formats.readers import CODE, TEXT
from cortexd.formats.readers.markdown import MARKDOWN
from cortexd.text import importance
from cortexd.text.chunking import MAX_PASSAGE_CHARS
from cortexd.text.noise import is_noise
from cortexd.text.outline import SkipFileError
from cortexd.text.passages import to_passages
from support.harness import ROOT

WORDS = "the daemon keeps every memory and answers questions about old decisions within one second".split()
PIECES = ["\n", "\n\n", "\r\n", "# ", "## T\n", "```\n", "---\n", "a: [b\n", ". ", " ", "\t", "\0", "\ud800", "[x](y)"]
TEXTS = st.lists(st.sampled_from([*PIECES, "word " * 60, "x" * 400, "語" * 200]) | st.text(max_size=20)).map("".join)


def sentences(rng, count):
    return [" ".join(rng.choices(WORDS, k=rng.randint(4, 25))).capitalize() + "." for _ in range(count)]


@given(TEXTS, st.sampled_from([MARKDOWN, TEXT, CODE]))
def test_nothing_is_lost_and_lines_point_at_the_text(text, reader):
    try:
        passages = to_passages(text, reader, keep_noise=True)
    except SkipFileError:
        assert reader is CODE  # it looked minified
        return
    lines = clean(text).split("\n")
    assert "".join("".join(p.text.split()) for p in passages) == "".join(clean(text).split())
    for passage in passages:
        assert 0 < len(passage.text) <= MAX_PASSAGE_CHARS
        assert passage.text in "\n".join(lines[passage.first_line - 1 : passage.last_line])


@given(st.binary(max_size=300))
def test_any_bytes_are_text_or_have_a_reason_to_be_skipped(content):
    try:
        outcome = clean(text_in(content)).encode()
    except SkipFileError as reason:
        outcome = str(reason).encode()
    assert b"\0" not in outcome


@pytest.mark.parametrize("separator", ["\n\n", "\n", " "])
def test_an_insertion_changes_only_the_passages_around_it(separator):
    rng = random.Random(1)
    parts = sentences(rng, 400)
    before = {passage.text for passage in to_passages(separator.join(parts), TEXT)}
    changed = []
    for at in range(0, 400, 10):
        edited = separator.join([*parts[:at], *sentences(rng, 1), *parts[at:]])
        changed.append(len({passage.text for passage in to_passages(edited, TEXT)} - before))
    assert len(before) > 60
    assert max(changed) <= 4
    assert sum(changed) / len(changed) < 2


def dense_texts():
    rng = random.Random(2)
    yield "数据库迁移失败了因为连接池已经耗尽" * 200
    yield "데이터베이스 마이그레이션이 실패했습니다 " * 100
    yield "Мы решили перенести базу данных на новый сервер. " * 100
    yield "Tietokantayhteyden asetukset palautettiin eilen yllättäen. " * 100
    yield " ".join(rng.randbytes(rng.randint(2, 16)).hex() for _ in range(500))
    yield " ".join(base64.b64encode(rng.randbytes(15)).decode() for _ in range(500))
    yield " ".join(str(rng.randrange(10**9)) for _ in range(500))
    yield "# " + "長い見出し" * 100 + "\n\n" + "a[i]=(b+c)*d;" * 300
    yield from (path.read_text() for path in (ROOT / "cortexd").rglob("*.py"))


def test_passages_fit_the_real_tokenizer(model_folder):
    tokenizer = Tokenizer.from_file(str(model_folder / "tokenizer.json"))
    tokenizer.no_truncation()
    plain = [p.plain for text in dense_texts() for p in to_passages(text, MARKDOWN, keep_noise=True)]
    assert 200 < max(len(tokenizer.encode(text).ids) for text in plain) <= 256


def test_markdown_is_cut_at_headings_and_embedded_without_markup():
    text = "# Guide\n\n## Set\\-up\n\nSee [the **docs**](http://x/y).\n\n```\n# a comment\n```\n\nUse\n---\n\nRun it.\n"
    first, second = to_passages(text, MARKDOWN)
    assert (first.heading, first.first_line, first.last_line) == ("Guide > Set-up", 1, 9)
    assert "See the docs." in first.plain
    assert "(http://x/y)" in first.text
    assert (second.heading, second.text) == ("Guide > Use", "Use\n---\n\nRun it.")


def test_front_matter_and_dated_headings_give_title_tags_and_time():
    text = "---\ntitle: No\ndate: 2024-02-03\ntags: [Ops, db]\n---\nIntro.\n\n## 5 May 2025\n\nLater.\n"
    first, second = to_passages(text, MARKDOWN)
    assert (first.heading, first.tags, iso(first.timestamp)[:10]) == ("No", ["ops", "db"], "2024-02-03")
    assert iso(second.timestamp)[:10] == "2025-05-05"


@pytest.mark.parametrize("block", ["title: [unclosed", "- a\n- list", "date: {a: b}\ntags: {c: d}", "a: " + "[" * 5000])
def test_broken_front_matter_is_just_text(block):
    assert to_passages(f"---\n{block}\n---\n\nThe body.", MARKDOWN)[-1].text.endswith("The body.")


@pytest.mark.parametrize("piece", ["[", "[a](", " ", "\n", "#", "`", "<a ", "- ", "\\", "aB", "?", "\n \n"])
def test_repetitive_files_do_not_hang_the_reader(piece):
    assert to_passages(f"# Title {piece * 200_000}\n\nend", MARKDOWN, keep_noise=True)[-1].text.endswith("end")


NOTE = "# Café\n\nWe met at the café on Tuesday, and André said the “naïve” plan would cost €50.\nIt didn’t.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(encoding, line_end):
    saved = NOTE.replace("\n", line_end).encode(encoding)
    assert to_passages(text_in(saved), MARKDOWN) == to_passages(NOTE, MARKDOWN)


def test_decisions_rank_up_and_chatter_down():
    for text in ("We decided to use Postgres.", "Remember this: port 5433.", "No, use tabs.", "Root cause: DNS."):
        assert importance.estimate(text) > importance.NORMAL
    for text in ("The port is 5433.", "Have we decided on a port?", "A decision tree has leaves.", "端口", "{}"):
        assert importance.estimate(text) == importance.NORMAL
    assert importance.estimate("Sam: ok, thanks!") < importance.NORMAL


def test_tool_dumps_are_noise_unless_they_tell_of_an_error():
    dump = "".join(f"2026-01-01 10:00:0{n} INFO served request {n}\n" for n in range(8)).strip()
    assert is_noise(dump)
    assert is_noise(base64.b64encode(random.Random(3).randbytes(300)).decode())
    assert not is_noise(dump + "\n2026-01-01 10:00:09 INFO request failed")
    assert not is_noise("10:00 stand-up\n11:00 review\n12:00 lunch")
