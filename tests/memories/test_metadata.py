"""Promise: metadata is kept as safely as the memory that it belongs to."""

import json
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd import CortexError
from cortexd.common import limits
from cortexd.common.masking import MASK
from cortexd.common.metadata import clean_metadata
from support.harness import files_under, write
from support.in_process import LocalClient, open_palace


def metadata_of(client, its_id):
    memory = client.memory_show(its_id)
    return [memory["metadata"], *(link["metadata"] for link in memory["links"])]


def test_secrets_are_masked_by_their_shape_or_their_key(client):
    token = "ghp_" + "a1" * 15
    given = {"url": f"x {token}", "db": {"password": "hunter", "port": 5432}, "api_key": ["abcd1234efgh"], token: 1}
    given |= {"note": " a<private>b</private> ", "max_tokens": 4096, "password": None}
    assert client.memory_show(client.memory_add("task", "t", metadata=given)["id"])["metadata"] == {
        "url": f"x {MASK}",
        "db": {"password": MASK, "port": 5432},
        "api_key": [MASK],
        MASK: 1,
        "note": " a ",
        "max_tokens": 4096,
        "password": None,
    }


WORDS = st.sampled_from(["password", "token", '"', "<private>", "a1b2c3d4e5", "=", "\r", " "])
TEXTS = st.lists(WORDS | st.text(max_size=3), max_size=4).map("".join)


@given(
    st.dictionaries(
        TEXTS, st.recursive(TEXTS | st.integers(), lambda v: st.lists(v) | st.dictionaries(TEXTS, v), max_leaves=5)
    )
)
def test_cleaning_twice_equals_cleaning_once(metadata):
    assert clean_metadata(once := clean_metadata(metadata)) == once


def test_what_masking_makes_too_large_is_refused_since_it_could_not_be_imported(client):
    with pytest.raises(CortexError, match="64,000"):
        client.memory_add("task", "t", metadata={"password": ["abcd"] * (limits.MAX_METADATA_CHARS // 8)})


def test_it_outlasts_other_edits_and_follows_undo_rollback_and_export(client, tmp_path):
    first, second = (client.memory_add("task", title, metadata={title: "old"})["id"] for title in ("one", "two"))
    client.memory_link(first, second, "blocked_by", metadata={"why": "old"})
    old, backup = [{"one": "old"}, {"why": "old"}], client.backup()["id"]
    client.memory_update(first, content="More.")
    client.memory_link(first, second, "blocked_by")
    assert metadata_of(client, first) == old

    changes = [
        client.memory_update(first, metadata={}),
        client.memory_link(first, second, "blocked_by", metadata={"n": 1}),
    ]
    assert metadata_of(client, first) == [{}, {"n": 1}]
    client.undo(changes[0]["operation"])
    assert metadata_of(client, first) == [old[0], {"n": 1}]
    client.export(tmp_path / "out.jsonl")
    client.rollback(backup)
    client.import_(tmp_path / "out.jsonl")
    assert metadata_of(client, first) == old
    with closing(open_palace(tmp_path / "other")) as other:
        LocalClient(other).import_(tmp_path / "out.jsonl")
        assert metadata_of(LocalClient(other), first) == [old[0], {"n": 1}]


def test_a_convention_with_other_metadata_is_no_mere_repeat(client):
    ids = [client.memory_add("convention", "Use tabs", metadata=given)["id"] for given in ({"a": 1}, None, {"a": 2})]
    assert ids[0] == ids[1] != ids[2]


@pytest.mark.parametrize("end", [0, 1])
@pytest.mark.parametrize("is_unlinked", [False, True])
def test_a_purge_erases_it_with_either_end_of_the_link(client, palace, end, is_unlinked):
    def everything_kept():
        saved = [row for backup in palace.backups.readable() for row in palace.backups.rows(backup)]
        return b"".join(files_under(palace.paths.data).values()) + json.dumps(saved).encode()

    words = ["zanzibar", "timbuktu", "samarkand"]
    ends = [client.memory_add("task", f"End {number}", metadata={"a": words[number]})["id"] for number in (0, 1)]
    client.memory_link(*ends, "about", metadata={"a": words[2]})
    first = client.backup()["id"]
    if is_unlinked:
        client.memory_unlink(*ends)
    client.backup()
    client.forget(ends[end], purge=True)
    assert [word for word in words if word.encode() in everything_kept()] == [words[1 - end]]
    client.rollback(first)
    assert metadata_of(client, ends[1 - end]) == [{"a": words[1 - end]}]


def test_a_line_without_an_id_is_known_again_whichever_release_imported_it(client, tmp_path):
    client.import_(write(tmp_path / "in.jsonl", '{"type": "memory", "title": "Old"}\n'))
    assert [memory["id"] for memory in client.memory_list()["results"]] == ["3a57386537f8"]
