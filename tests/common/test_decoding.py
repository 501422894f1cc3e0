"""Promise: a file with a byte-order mark is read as the mark says, whatever it holds."""

import tracemalloc

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from cortexd.common.decoding import decode, unload_if_unused
from cortexd.common.text_file import TextFile


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@given(text=st.text(st.characters(codec="utf-8", exclude_categories=["Cc"])))
@example(text="64a2fc515be98fc5b0dc1bccef3cafd8e627ab")
@example(text="こんにちは")
@example(text="\u5b1ba😀\uff1a")  # in UTF-16, the bytes of a colour code and of the end mark of DOS
def test_a_marked_file_is_read_and_written_back_in_its_own_encoding(tmp_path_factory, encoding, text):
    (path := tmp_path_factory.mktemp("marked") / "a.md").write_bytes(saved := f"\ufeff{text}".encode(encoding))
    file = TextFile.read(str(path))
    assert file.text == text
    assert decode(saved) in (text, text.removeprefix("\ufeff"))
    file.save(f"{text}\nMore.")
    assert path.read_bytes() == saved + "\nMore.".encode(encoding)


def test_the_language_models_are_freed_after_a_pause_and_a_known_file_does_without_them():
    known, new = (f"Größe für Straßen und Plätze, Nummer {number}".encode("cp1252") for number in (1, 2))
    tracemalloc.start()
    try:
        for _ in range(2):
            unload_if_unused()
        assert decode(known) == known.decode("cp1252")
        unload_if_unused()
        in_use = tracemalloc.get_traced_memory()[0]
        unload_if_unused()
        assert decode(known) == known.decode("cp1252")
        assert in_use - tracemalloc.get_traced_memory()[0] > 10 * 2**20
    finally:
        tracemalloc.stop()
    assert decode(new) == new.decode("cp1252")
