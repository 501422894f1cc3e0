"""Promise: keywords are found in the spellings that readers of their script take for the same."""

import unicodedata

import pytest

from cortexd.store.store import set_meta
from cortexd.upgrade import cleanup
from support.in_process import add

SAME = [
    ("отчёт", "отчет"),
    ("Hauptstraße", "Hauptstrasse"),
    ("مُحَمَّد", "محمد"),
    ("الإصدار", "الاصدار"),
    ("שָׁלוֹם", "שלום"),
    (unicodedata.normalize("NFD", "회의록"), "회의록"),
    (unicodedata.normalize("NFD", "новый"), "новый"),
    ("ＡＢＣ１２３", "ABC123"),
    ("ﾃﾞｰﾀﾍﾞｰｽ", "データベース"),
    ("οδός", "ΟΔΟΣ"),
    ("Łódź", "Lodz"),
    ("ılık", "ILIK"),
    ("10⁶", "10^6"),
    ("H₂O", "H2O"),
    ("ﬁle", "file"),
]


def found(client, query):
    return [hit["text"] for hit in client.search(query)["results"]]


@pytest.mark.parametrize(("written", "typed"), [*SAME, *(pair[::-1] for pair in SAME)])
def test_either_spelling_finds_the_other(palace, client, written, typed):
    add(palace, text := f"See {written} here.")
    add(palace, "See something else here.")
    assert found(client, typed) == found(client, f'"{typed} here"')[:1] == [text]


@pytest.mark.parametrize(("written", "typed"), [("10⁶", "106"), ("3¼", "31"), ("мой", "мои"), ("किताब बड़ी", "बात")])
def test_what_differs_stays_apart(palace, client, written, typed):
    add(palace, f"See {written} here.")
    assert found(client, typed) == []


@pytest.mark.parametrize(("text", "word"), [("เราย้ายฐานข้อมูลไปแล้ว", "ฐานข้อมูล"), ("यह किताब नई है", "किताब")])
def test_a_word_with_vowel_signs_is_found_within_its_sentence(palace, client, text, word):
    add(palace, text)
    assert found(client, word) == [text]


def test_a_hit_shows_the_word_as_it_was_written(palace, client):
    add(palace, "Годовой отчёт.")
    assert client.search("отчет", marks=True)["results"][0]["marks"] == [[8, 13]]


def test_an_older_store_is_indexed_again_with_its_history(palace, client, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("cortexd.text.words.folded", str)
        add(palace, "Годовой отчёт.")
        forgetting = client.forget(add(palace, "Hauptstraße 5.")["id"])
    assert found(client, "отчет") == []
    with palace.store.write() as db:
        set_meta(db, "unfolded", "1")
    cleanup.clean_up_if_due(palace)
    client.undo(forgetting["operation"])
    assert found(client, "отчет") + found(client, "hauptstrasse") == ["Годовой отчёт.", "Hauptstraße 5."]
