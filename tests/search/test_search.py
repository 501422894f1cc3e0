"""Search through a real daemon, with the real model and Chroma."""

import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd import CortexError
from cortexd.common.dates import DAY
from support.harness import paragraphs, write

EXACT = {
    "ABC-123": ("Closed ABC-123 on Friday.", "ABC 123 ABC-1234 ABC-124: the ABC ticket 123 and more ABC tickets."),
    "snake_case": ("Call snake_case here.", "A snake case, snake case names, and my_snake_case_name."),
    "src/a.py": ("The bug was in src/a.py after all.", "In src, a py file: src/b.py and lib/a.py are in src."),
    "C++": ("Bindings are written in C++ for now.", "C is fine. C code, C compilers, C# and more C."),
    "a::b": ("Prefer a::b over the macro.", "Plan a, b and a b."),
    "--force": ("Never pass --force there.", "Force is force: the force of a forced force."),
    "连接池": ("昨天数据库的连接池耗尽了", "连接失败，池塘很大"),
    "東京": ("来週は東京で会議があります", "京都の東にある寺"),
    "🦀": ("Rewritten at last 🦀", "Crabs and lobsters 🦞"),
}


@pytest.fixture(scope="module", autouse=True)
def folder(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search") / "notes"
    for number, (holder, decoy) in enumerate(EXACT.values()):
        os.utime(write(folder / "exact" / f"holder{number}.md", holder), (0, 1_500_000_000))
        write(folder / "exact" / f"decoy{number}.md", decoy)
    write(folder / "pets" / "vet.md", "---\ntags: [home, cat]\n---\nThe kitten was taken to the veterinarian.")
    write(folder / "ops" / "2020-03-10.md", "We decided to keep invoices in Postgres because of transactions.")
    write(folder / "ops" / "2020-08-10.md", "Upgraded the load balancer.")
    write(folder / "ops" / "2020-11-10.md", "Upgraded the mail server.")
    write(folder / "ops" / "new.md", "Invoices are printed on blue paper.")
    write(folder / "code" / "users.py", "def load_user_profile(name):\n    return fetchAvatarImage(name)\n")
    write(folder / "bulk" / "many.md", paragraphs(700, "gearbox"))
    shared.client.watch(folder)
    return folder


def test_meaning_finds_what_shares_no_word(shared, folder):
    result = shared.client.search("sick feline needs a doctor")
    hit = result["results"][0]
    assert (result["mode"], result["notices"]) == ("hybrid", [])
    assert (hit["source"], hit["lines"]) == (str(folder / "pets" / "vet.md"), [1, 4])
    assert (hit["wing"], hit["room"], hit["layer"], hit["kind"]) == ("notes", "pets", "recall", "document")


@pytest.mark.parametrize("literal", EXACT)
@pytest.mark.parametrize("template", ["{}", "what do we know about {}?"])
def test_an_exact_identifier_ranks_its_passage_first(shared, literal, template):
    assert shared.top(template.format(literal))["text"] == EXACT[literal][0]


@pytest.mark.parametrize("query", ["loadUserProfile", "avatar image", "code/users.py"])
def test_code_is_found_by_the_parts_of_its_names(shared, query):
    assert shared.top(query)["kind"] == "code"


SYNTAX = [
    '"',
    "'",
    "AND",
    "OR",
    "NOT",
    "NEAR(",
    "-x",
    "*",
    "^",
    "a::b",
    "plain:",
    "%",
    "_",
    "\\",
    ";--",
    "{",
    "\0",
    " ",
]


@given(st.lists(st.sampled_from([*SYNTAX, "\ud800", "🦀", "東", "last week"]) | st.text(max_size=5), max_size=6))
def test_any_query_text_is_safe(shared, pieces):
    try:
        result = shared.client.search("".join(pieces))
    except CortexError as error:
        assert "it is empty" in error.message  # noqa: PT017 - the one error that is allowed
    else:
        scores = [hit["score"] for hit in result["results"]]
        assert result["mode"] == "hybrid"
        assert scores == sorted(scores, reverse=True)
        assert all(0 <= score <= 1 for score in scores)


def test_filters_apply_before_the_cut(shared, folder):
    vet = shared.top("veterinarian")["id"]
    for filters in ({"room": "pets"}, {"source": folder / "pets"}, {"tags": ["HOME", "cat"]}):
        assert [hit["id"] for hit in shared.client.search("gearbox number pet", **filters)["results"]] == [vet]
    assert {hit["room"] for hit in shared.client.search("kitten gears", room="bulk")["results"]} == {"bulk"}
    assert shared.top("upgraded", since="2020-04", until="2020-08-10")["text"] == "Upgraded the load balancer."
    for filters in ({"layer": "knowledge"}, {"kind": "memory", "wing": "notes"}, {"tags": ["home", "dog"]}):
        assert shared.client.search("veterinarian", **filters)["results"] == []


def test_a_large_limit_is_not_cut_silently(shared):
    assert len(shared.client.search("gearbox", room="bulk", limit=1000)["results"]) == 700


def test_a_mistyped_wing_is_pointed_out(shared):
    assert "'notes'" in shared.client.search("kitten", wing="ntoes")["notices"][0]


def test_an_old_decision_wins_when_it_is_the_answer(shared):
    assert shared.top("where do we keep invoices?")["timestamp"].startswith("2020-03-10")


def test_importance_and_freshness_break_ties(shared, tmp_path):
    ids = [shared.client.add("Rotate the logs.", wing="tie", importance=level)["id"] for level in (0.5, 1, 0)]
    ranked = [hit["id"] for hit in shared.client.search("rotate logs", wing="tie")["results"]]
    assert ranked == [ids[1], ids[0], ids[2]]
    for name, age in (("a.md", 300), ("b.md", 3), ("c.md", 100)):
        os.utime(write(tmp_path / name, "Water the ferns."), (0, time.time() - age * DAY))
    shared.client.mine(tmp_path)
    assert [hit["source"][-4] for hit in shared.client.search("ferns", source=tmp_path)["results"]] == list("bca")


def test_a_date_in_the_question_is_a_signal(shared):
    assert "load balancer" in shared.top("what was upgraded in August 2020?")["text"]
    assert "mail server" in shared.top("what was upgraded in November 2020?")["text"]
    assert "Postgres" in shared.top("what happened on 10 March 2020?")["text"]


@pytest.mark.parametrize("template", ["{paste}\n{question}", "{question}\n{paste}", "{paste}{question}"])
def test_the_question_decides_over_a_long_paste(shared, template):
    query = template.format(paste=paragraphs(200, "gearbox"), question="Where was the kitten taken?")
    assert shared.top(query)["room"] == "pets"


def test_scores_compare_between_queries_and_explain_adds_up(shared):
    good = shared.top("kitten taken to the veterinarian", explain=True)
    assert sum(good["explain"].values()) == pytest.approx(good["score"], abs=0.001)
    assert good["score"] > 0.5
    assert shared.client.search("medieval Flemish tapestry weaving", min_score=0.2)["results"] == []


def test_a_budget_is_never_exceeded(shared):
    result = shared.client.search("gearbox", budget=100, limit=50)
    assert 0 < sum(len(hit["text"]) for hit in result["results"]) / 4 <= result["tokens"] <= 100
    assert "Raise the budget" in shared.client.search("gearbox", budget=1)["notices"][0]


def test_only_the_first_three_places_and_get_are_accesses(shared):
    for number in range(5):
        shared.client.add(f"Sharpen chisel {number}.", wing="tools")
    ids = [hit["id"] for hit in shared.client.search("chisel", wing="tools")["results"]]
    shared.client.health()
    shared.client.list(wing="tools")
    assert [shared.client.get(drawer)["accesses"] for drawer in ids] == [2, 2, 2, 1, 1]


def test_get_shows_the_neighbours_in_order(shared):
    drawer = shared.client.get(shared.top('"number 350"')["id"], around=2)
    assert [other["heading"] for other in (*drawer["before"], *drawer["after"])] == [
        f"Part {number}" for number in (348, 349, 351, 352)
    ]
