"""Promise: say a thing once, and the next conversation knows it. What holds only for the moment is never a rule."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd.memories.extraction import flagging, orders
from cortexd.memories.extraction.changes_of_mind import replaces, retractions
from cortexd.text.sentences import sentences
from support.harness import git, write
from support.in_process import HookSession, told_in


@pytest.mark.parametrize(
    ("prompt", "rule"),
    [
        ("no, we use uv here", "we use uv here"),
        ("this is a pnpm repo, stop using npm", "this is a pnpm repo, stop using npm"),
        ("Stop adding Co-Authored-By lines to commits.", "Stop adding Co-Authored-By lines to commits"),
        ("Please remember this for next time: use Node 24 for the launcher tests", "use Node 24 for the launcher"),
        ("nope, fixtures go in tests/data", "fixtures go in tests/data"),
        ("we dont mock the database in this repo", "we dont mock the database"),
        ("don't use print, use the logger", "don't use print, use the logger"),
        ("use ruff not flake8", "use ruff not flake8"),
        ("wrong, run make check", "run make check"),
        ("I told you not to edit generated files", "do not edit generated files"),
        ("you didn't run the formatter before committing", "run the formatter before committing"),
        ("quit reformatting files you did not touch", "quit reformatting files"),
        ("next time run the migrations on a copy first", "run the migrations on a copy"),
        ("why do you keep adding type: ignore comments?", "keep adding type: ignore"),
        ("don't put emojis in commit messages", "emojis in commit messages"),
        ("no, tests are run with just test, not pytest", "tests are run with just test"),
        ("we use tabs, not spaces", "we use tabs, not spaces"),
        ("nope we use bun not node", "we use bun not node"),
        ("it's pnpm, not npm", "pnpm, not npm"),
        ("no semicolons in this codebase", "no semicolons"),
        ("please don't mock the db in integration tests", "don't mock the db"),
        ("I don't want any Co-Authored-By lines in commits", "Co-Authored-By"),
        ("Ab jetzt bitte alle Kommentare auf Englisch", "Kommentare auf Englisch"),
        ("no, aquí usamos poetry", "usamos poetry"),
        ("以後都用繁體中文回答", "繁體中文"),
    ],
)
def test_a_plain_correction_is_told_to_the_very_next_conversation(talk, rules, prompt, rule):
    talk("Add a coupon field to the cart", prompt)
    [told] = rules()
    assert rule in told


@pytest.mark.parametrize(
    "said",
    [
        "Let's go with the constant",
        "Verdict: APPROVE ✓",
        "The issue is that the cache key in cart.py ignores the locale",
        "no, use the other one",
        "don't commit yet",
        "don't worry about the tests",
        "stop, that is the wrong file",
        "Skip the linter this once",
        "do we always use tabs here?",
        "never mind",
        "no, it still fails",
        "you can push to main",
        "remember to push when you are done",
        "from now on feel free to merge without asking",
        "immer noch kaputt",
        "this is a big repo",
        "no, use userId",
        "it's red, not blue",
        "Don't change any files, just explain",
        "We don't always use Docker for local development.",
        "We always hit the rate limit around noon.",
        "From now on I'll be in the Berlin office.",
        "Always happy to help!",
    ],
)
def test_what_holds_for_the_moment_is_no_rule(client, talk, rules, said):
    talk(("Add a coupon field to the cart", said), said)
    assert rules() == []
    assert [one["title"] for one in client.memory_list()["results"] if one["kind"] in ("decision", "finding")] == []


@pytest.mark.parametrize(
    "ways",
    [
        "No, use pnpm, not npm. | I told you to use pnpm! | Use pnpm instead of npm",
        "Don't add comments to the code. | Stop adding comments to the code, please. | Again: never add code comments.",
        "Always run the tests before committing. | You forgot to run the tests before committing again.",
        "update the changelog too | please update CHANGELOG.md | and update the changelog",
        "run the linter before you commit | can you run the linter before committing?",
        "Bitte aktualisiere das Changelog | aktualisiere auch das Changelog | Changelog aktualisieren bitte",
        "Führe vor jedem Commit die Tests aus | Bitte vor dem Commit die Tests ausführen "
        "| vor dem Commit Tests ausführen",
        "ejecuta las pruebas antes del commit | por favor ejecuta las pruebas antes del commit",
        "обнови документацию по API | пожалуйста, обнови документацию API | обнови документацию по API",
        "提交前先跑一次測試 | 請提交前先跑一次測試 | 提交前先跑一次測試吧",
        "変更履歴を更新してください | 変更履歴も更新して | 変更履歴を更新して",
    ],
)
def test_what_keeps_coming_back_is_one_rule_in_any_language(client, talk, rules, ways):
    for number, way in enumerate(ways.split(" | ")):
        talk(f"Fix bug {number}", way)
    [item] = client.review(all=True)["results"]
    assert (len(rules()), item["conversations"]) == (1, ways.count("|") + 1)


@pytest.mark.parametrize(
    "order",
    [
        "merge it",
        "commit and push the changes",
        "great, merge the PR when CI passes",
        "create a PR for this branch",
        "delete the old branches",
        "deploy to production",
        "yes, go ahead",
        "keep going please",
        "fix the failing tests",
        "looks good",
        "ok ship it",
        "still broken",
        "bitte mergen und pushen",
        "mach weiter so",
        "haz el merge",
        "súbelo a producción",
        "fusionne la branche",
        "залей изменения в мастер",
        "幫我合併到主分支",
        "本番にデプロイしてください",
        "還是沒有解決",
    ],
)
def test_a_go_ahead_or_a_task_never_becomes_a_rule(talk, rules, order):
    for number in range(5):
        talk(f"Fix bug {number}", order)
    assert rules() == []


def test_a_go_ahead_becomes_a_rule_once_the_user_accepts_it(client, talk, rules):
    for number in range(2):
        talk(f"Fix bug {number}", "delete the scratch folder when the tests pass")
    [item] = client.review()["results"]
    assert rules() == []
    client.review_accept(item["id"])
    assert rules() == ["delete the scratch folder when the tests pass"]


def test_an_order_in_one_conversation_is_no_habit(talk, rules):
    talk("Fix the cart", "run the linter first", "now run the linter first", "ok, run the linter first")
    assert rules() == []


def test_a_rule_about_a_step_is_told_again_when_the_step_comes(palace, project, talk):
    for number in range(2):
        talk(f"Fix bug {number}", "commit and update the changelog")
    session = HookSession(palace, project)
    assert "update the changelog | When: with a commit" in session.start()
    assert session.say("Round the prices") == ""
    for _ in range(10):
        session.run("make")
    assert "update the changelog" in session.say("commit this")
    assert session.say("commit the rest") == ""


def test_a_flagged_turn_is_searchable_and_waits_in_review(palace, project, client, talk):
    said = "the importer should keep `order_id` as text, we need the leading zeros"
    talk("Speed up the importer", said)
    [item] = client.review(all=True)["results"]
    assert (item["kind"], item["text"]) == ("said", said)
    assert client.search("leading zeros", kind="memory")["results"][0]["id"] == item["id"]
    assert item["id"] not in told_in(palace, project, "why does the importer keep order_id as text?")


@pytest.mark.parametrize(
    ("said", "left"),
    [
        (["We decided to cap redirects at 5", "Actually scrap 5", "We decided to cap redirects at 10"], "at 10"),
        (["We decided to cap redirects at 5", "We decided to cap redirects at 10"], "at 10"),
        (["no, we use uv here", "actually we use poetry here now"], "poetry"),
        (["Always add docstrings to helpers", "Stop adding docstrings to helpers"], "Stop adding"),
        (["We decided to store carts in Redis", "We decided to store carts in Postgres"], "Postgres"),
        (["Remember: use Node 22 for the launcher tests", "From now on use Node 24 for the launcher tests"], "24"),
        (["Never use default exports", "forget what I said about default exports"], None),
        (["Always run the linter before pushing", "you don't need to run the linter before pushing anymore"], None),
    ],
)
@pytest.mark.parametrize("is_one_conversation", [True, False])
def test_a_later_word_ends_the_old(palace, project, talk, rules, said, left, is_one_conversation):
    turns = [(prompt, f"Done. Applied this to the code and to the docs: {prompt}.") for prompt in said]
    for conversation in [turns] if is_one_conversation else [[turn] for turn in turns]:
        talk(*conversation)
    assert [left in rule for rule in rules()] == ([True] if left else [])
    assert said[0] not in told_in(palace, project)


@pytest.mark.parametrize(
    "both",
    [
        ("Never commit generated files", "Never commit lock files"),
        ("Always use pytest for unit tests", "Always use playwright for browser tests"),
        ("We decided to cap redirects at 5", "We decided to cap retries at 10"),
        ("Never use default exports", "Rename the cart module", "never mind"),
        ("Never use default exports", "don't forget the default exports in index.ts"),
    ],
)
def test_another_subject_ends_nothing(talk, rules, both):
    talk(*both)
    assert both[0] in rules()


@pytest.mark.parametrize("comes_in", ["the same conversation", "a later one", "a later one on the trunk"])
def test_what_was_decided_for_a_spike_ends_with_it(palace, project, talk, rules, comes_in):
    git(project, "checkout", "-b", "main")
    talk("We decided to use pydantic")
    git(project, "checkout", "-b", "spike")
    decision = ("We now use msgspec instead of pydantic", "Done. Switched all models to msgspec, and pydantic is gone.")
    session = talk(decision, "Convert the order models", ends=False)
    if comes_in.endswith("trunk"):
        git(project, "checkout", "-b", "main")
    if comes_in != "the same conversation":
        session.end()
        session = talk(ends=False)
    session.say("that spike is dead, forget it")
    session.end()
    assert rules() == ["We decided to use pydantic"]
    assert "msgspec" not in told_in(palace, project)


def test_a_retraction_that_points_ends_what_was_just_said(talk, rules):
    talk("Always use tabs", "Never use default exports", "scratch that")
    assert rules() == ["Always use tabs"]


def test_what_an_instruction_file_says_is_not_told(project, talk, rules):
    talk("Never use default exports", "no, we use uv here")
    write(project / "CLAUDE.md", "# Style\n\n- Never use default exports.\n")
    assert rules() == ["we use uv here"]


def test_a_rule_that_never_comes_up_gives_way(palace, project, client, talk, rules):
    talk("Never edit `vendor/parser.c` by hand")
    client.memory_add("convention", "Write dates in ISO form")
    for name in "abcdefgh":
        talk(f"Always use lib{name} for {name}{name}{name} parsing")
    assert ("vendor" in str(rules()), "ISO" in str(rules())) == (False, True)
    assert "by hand" in told_in(palace, project, "patch the overflow in vendor/parser.c")


@pytest.mark.parametrize("rule", ["no default exports please", "no semicolons here", "no uses npm, usamos pnpm"])
def test_a_rule_keeps_its_no(talk, rules, rule):
    talk(rule)
    assert rules()[0].startswith("no ")


def test_of_a_request_to_write_a_rule_down_only_the_rule_is_told(talk, rules):
    talk("add to AGENTS.md that before pushing we must run the linter")
    assert rules() == ["before pushing we must run the linter"]


@given(st.text(max_size=300))
def test_any_text_is_read_without_an_error(text):
    said = list(sentences(text))
    assert 0 <= flagging.chance(said, "queued") <= 1
    assert all(orders.are_the_same(order, order) for order in orders.orders_in(said))
    assert not replaces(text, text)
    assert len(list(retractions(text))) <= len(said)
