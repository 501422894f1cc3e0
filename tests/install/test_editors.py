"""Promise: to add and take back restores any settings text, and keeps what the user wrote in between."""

import json
import re
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd.install import json_editors, text_editors, toml_editor
from cortexd.install.edit import LeftAloneError, SettingsEdit

SERVER = {"command": '/opt/my "tools" 100%/cortex', "args": ["mcp"], "env": {"CORTEX_HOME": "/données\\x"}}
GROUP = {"hooks": [{"type": "command", "command": "/opt/cortex hook"}]}
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint // {now}"}]}
JSON_EDITS = [
    (json_editors.JsonServerEditor(), SettingsEdit("", "json_server", "", SERVER, "", comments=True)),
    (
        json_editors.HooksEditor(),
        SettingsEdit("", "hooks", "", {"Stop": GROUP, "SessionEnd": GROUP}, "", comments=True),
    ),
]
TOML = toml_editor.TomlServerEditor(), SettingsEdit("", "toml_server", "", SERVER, "")
CRON = (
    text_editors.CronLines(),
    SettingsEdit("", "cron", "", ["# ours", "@reboot cortex start", "17 * * * * cortex run"], ""),
)

words = st.text('ab"\\/*{}[],: é\n', max_size=5)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=4,
)
settings = st.fixed_dictionaries(
    {},
    optional={
        "model": values,
        "mcpServers": st.dictionaries(words, values, max_size=2),
        "hooks": st.dictionaries(st.sampled_from(["Stop", "Other"]), st.lists(st.just(THEIRS), max_size=2)),
        "projects": st.just({"/a": {"mcpServers": {}}}),
    },
)
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[][{},:]|[^][{},:"\s]+')
_GAPS = ["", "", " ", "\n", "\r\n\t", "\n    ", ' /* a, "b" } */ ', " // c ],\n"]


@st.composite
def json_texts(draw):
    """As programs write them, or with any white space and comments between the tokens."""
    text = json.dumps(draw(settings), indent=draw(st.sampled_from([None, 2, 4, "\t"])), ensure_ascii=False)
    if draw(st.booleans()):
        return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"]))) + draw(st.sampled_from(["", "\n"]))
    return "".join(draw(st.sampled_from(_GAPS)) + token for token in [*_TOKEN.findall(text), ""])


def value_of(text):
    return json.loads(re.sub(r'("(?:[^"\\]|\\.)*")|//.*|/\*.*?\*/', lambda found: found[1] or "", text))


def round_trip(editor, edit, text):
    """Gives the text with our addition. What is kept for the way back goes through JSON, as in the manifest."""
    assert not editor.is_in_place(edit, text)
    added, before = editor.add(edit, text)
    assert editor.is_in_place(edit, added)
    assert editor.take_back(edit, json.loads(json.dumps(before)), added) == text
    return added


@given(json_texts())
def test_json_gains_our_entries_and_nothing_else(text):
    old = value_of(text)
    with_server, with_hooks = (value_of(round_trip(*pair, text)) for pair in JSON_EDITS)
    assert with_server == old | {"mcpServers": old.get("mcpServers", {}) | {"cortex": SERVER}}
    hooks = old.get("hooks", {})
    assert with_hooks == old | {"hooks": hooks | {"Stop": [*hooks.get("Stop", []), GROUP], "SessionEnd": [GROUP]}}


@pytest.mark.parametrize("text", [None, "", " \n"])
@pytest.mark.parametrize("pair", [*JSON_EDITS, TOML, CRON], ids=lambda pair: pair[1].kind)
def test_a_missing_or_blank_file_is_so_again(pair, text):
    assert "cortex" in round_trip(*pair, text)


@given(json_texts(), st.sampled_from([None, 2]), st.booleans())
def test_json_that_another_program_has_rewritten_keeps_its_additions(text, indent, sort_keys):
    def edited(value):
        value.setdefault("mcpServers", {})["theirs"] = {"command": "x"}
        value.setdefault("hooks", {}).setdefault("Stop", []).append(THEIRS)
        return value

    for editor, edit in JSON_EDITS:
        added, before = editor.add(edit, text)
        rewritten = json.dumps(edited(value_of(added)), indent=indent, sort_keys=sort_keys)
        assert json.loads(editor.take_back(edit, before, rewritten)) == edited(value_of(text))


def test_a_hook_that_the_user_put_into_our_group_stays():
    editor, edit = JSON_EDITS[1]
    added, before = editor.add(edit, "{}")
    value = json.loads(added)
    value["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    left = json.loads(editor.take_back(edit, before, json.dumps(value)))
    assert left == {"hooks": {"Stop": [{"hooks": THEIRS["hooks"]}]}}


TOML_TOPS = ["", 'model = "o5" # mine', 'note = """\n[mcp_servers.cortex]\n"""']
TOML_SERVERS = [
    "",
    "mcp_servers = {}",
    'mcp_servers = { a = { command = "a" } }',
    'mcp_servers.a.command = "a"',
    "[mcp_servers]",
    '[mcp_servers.a]\ncommand = "a"\n\n[mcp_servers.a.env]\nKEY = "1"',
]
TOML_ENDS = ["", "# the end", '[projects."/a b"]\ntrust_level = "trusted"\n\n', "[[skills]]\nat = 2026-01-01"]


@given(*map(st.sampled_from, (TOML_TOPS, TOML_SERVERS, TOML_ENDS, ["\n", "\r\n"])))
def test_toml_gains_our_server_and_keeps_what_is_written_below_it(top, servers, rest, line_end):
    text = "\n".join(filter(None, [top, servers, rest])).replace("\n", line_end)
    old, added = tomllib.loads(text), round_trip(*TOML, text)
    assert tomllib.loads(added) == old | {"mcp_servers": old.get("mcp_servers", {}) | {"cortex": SERVER}}

    editor, edit = TOML
    later = f"{line_end}# why{line_end}[tui]{line_end}theme = 1{line_end}"
    left = editor.take_back(edit, editor.add(edit, text)[1], added + later)
    assert (left.startswith(text), left.endswith(later), tomllib.loads(left)) == (
        True,
        True,
        old | {"tui": {"theme": 1}},
    )


def test_our_toml_table_goes_with_the_options_that_were_added_to_it():
    editor, edit = TOML
    added, before = editor.add(edit, "a = 1\n")
    tuned = added.replace("args", "enabled = false\nargs") + "[mcp_servers.cortex.tools.x]\nok = true\n# mine\n[b]\n"
    assert editor.is_in_place(edit, tuned)
    assert editor.take_back(edit, before, tuned) == "a = 1\n# mine\n[b]\n"


cron_lines = st.lists(st.sampled_from(["", "# ours too", "MAILTO=me", "0 3 * * * cortex backup", " @daily a \udce9\r"]))


@given(cron_lines.map("\n".join), cron_lines)
def test_a_crontab_keeps_every_other_line(text, later):
    editor, edit = CRON
    added, more = round_trip(editor, edit, text), "".join(f"{line}\n" for line in later)
    retimed = added.replace("17 * * * *", "5 */2 * * mon-fri")
    assert editor.is_in_place(edit, retimed)
    left = editor.take_back(edit, editor.add(edit, text)[1], retimed + more)
    assert left.split("\n") == [*added.split("\n")[:-4], *later, ""]


@pytest.mark.parametrize(
    ("pair", "text", "said"),
    [
        (JSON_EDITS[0], '{"a": 1,}', "not valid JSON"),
        (JSON_EDITS[0], "[" * 100_000, "not valid JSON"),
        (JSON_EDITS[0], "[]", "no JSON object"),
        (JSON_EDITS[0], '{"mcpServers": []}', "mcpServers is not an object"),
        (JSON_EDITS[0], '{"mcpServers": {"cortex": {"command": "snow"}}}', "named cortex"),
        (JSON_EDITS[1], '{"hooks": {"Stop": {}}}', "hooks.Stop is not a list"),
        (JSON_EDITS[1], '{"hooks": {"Stop": [{"hooks": [{"command": "cortex hook"}]}]}}', "did not add"),
        (TOML, "a = ", "not valid TOML"),
        (TOML, "mcp_servers = 1", "not a table"),
        (TOML, "[mcp_servers.cortex]", "named cortex"),
        (CRON, "@reboot cortex start\n", "did not add"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_cannot_be_merged_is_refused_with_the_cause(pair, text, said):
    editor, edit = pair
    with pytest.raises(LeftAloneError, match=said):
        editor.add(edit, text)


@given(json_texts())
def test_cursors_bare_hooks_get_a_version_and_are_taken_back_with_it(text):
    edit = SettingsEdit("", "hooks", "", {"Stop": GROUP["hooks"][0]}, "", comments=True)
    added = value_of(round_trip(json_editors.HooksEditor(), edit, text))
    assert (added["version"], added["hooks"]["Stop"][-1]) == (1, GROUP["hooks"][0])


@pytest.mark.parametrize("text", ['{"a": [1,],}', '{\n  "mcp": {\n    "db": {}, // mine\n  },\n}', '{"a": ",}"}'])
def test_opencode_may_have_a_comma_after_the_last_item(text):
    edit = SettingsEdit("", "json_server", "", SERVER, "", comments=True, last_commas=True, section="mcp")
    added = round_trip(editor := json_editors.JsonServerEditor(), edit, text)
    assert editor.is_in_place(edit, added)
