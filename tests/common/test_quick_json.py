"""Promise: the hook's JSON is that of the standard library."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd.common import quick_json

texts = st.text(st.sampled_from('a"\\\n\0é世😀\udce9'))
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | texts,
    lambda inner: st.lists(inner) | st.dictionaries(texts, inner),
    max_leaves=8,
)


@given(values, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]), st.sampled_from(["", "\r\n"]))
def test_it_agrees_with_json(value, encoding, around):
    assert json.loads(quick_json.dumps(value).decode()) == value
    assert quick_json.loads(f"{around}{json.dumps(value)}{around}".encode(encoding)) == value


@pytest.mark.parametrize("content", [b"", b"{", b'{"a": 1} x', b'{"a": tru}', b'"\\x"'])
def test_what_is_no_json_is_a_value_error(content):
    with pytest.raises(json.JSONDecodeError):
        quick_json.loads(content)


def test_it_works_without_the_c_module(monkeypatch):
    monkeypatch.setitem(sys.modules, "_json", None)
    assert quick_json.loads(quick_json.dumps({"é": [1]})) == {"é": [1]}
