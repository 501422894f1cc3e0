"""Promise: a difference applied to its base gives the store back, and a patch never holds text."""

from hypothesis import given
from hypothesis import strategies as st

from cortexd.store import rows
from cortexd.store.database import column

VALUES = st.sampled_from([None, 0, 1, 0.25, "", "a", "b"])
STORES = st.dictionaries(
    st.tuples(st.sampled_from("xy"), st.integers(0, 12)), st.fixed_dictionaries({"p": VALUES, "q": VALUES})
).map(lambda store: [rows.Row("put", *place, store[place]) for place in sorted(store)])


@given(STORES, STORES)
def test_a_difference_leads_from_the_old_to_the_new(old, new):
    changes = list(rows.difference(old, new))
    assert list(rows.applied(old, changes)) == new
    assert not any(isinstance(value, str) for row in changes if row.verb != "put" for value in row.fields.values())
    assert (changes == []) == (old == new)


def test_every_table_is_backed_up_or_derived_and_has_its_key_first(palace):
    with palace.store.read() as db:
        saved = rows.tables(db)
        left_out = set(column(db, "SELECT name FROM sqlite_master WHERE type = 'table'")) - saved.keys()
        working_state = {"index_queue", "trails", "examined", "sketches", "contradictions", "unsaved", "unsaved_since"}
        working_state |= {"routine_lines", "remarks", "checksums"}
        assert {name for name in left_out if not name.startswith("keyword")} == working_state
        for table in saved.keys() - {rows.SEQUENCES}:
            assert column(db, "SELECT cid FROM pragma_table_info(?) WHERE pk", [table]) == [0]
