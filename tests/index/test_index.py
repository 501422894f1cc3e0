"""Promise: the vector index is derived. Whatever happens to it, search goes on and it is rebuilt."""

import os
import shutil
import signal
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from cortexd.common.progress import Caller
from cortexd.dmn.repair import repair
from cortexd.index.cache import EmbeddingCache
from cortexd.index.vectors import unit
from cortexd.palace import await_vectors
from support.faults import fill
from support.harness import Cortex, eventually, is_running, overwrite, paragraphs, write
from support.in_process import add

KITTEN = "The kitten was taken to the veterinarian."
IN_THE_TEMPLATE = 1101
WITH_CHROMA = "index:\n  scan_limit: 0\n"


@pytest.fixture
def cortex(unstarted):
    unstarted.configure(WITH_CHROMA)
    return unstarted.start()


@pytest.fixture
def filled(cortex, notes):
    write(notes / "pet.md", KITTEN)
    assert fill(cortex, notes)["embedded"] == 101
    assert cortex.client.health()["ok"]  # which flushes
    return cortex


@pytest.fixture(scope="module")
def template(tmp_path_factory, model_folder):
    folder = tmp_path_factory.mktemp("template")
    with Cortex(folder / "palace") as cortex:
        cortex.configure(WITH_CHROMA)
        # No repeats: those that Chroma replays from its log would hide a cut in the graph on disk.
        write(folder / "notes" / "bulk.md", paragraphs(IN_THE_TEMPLATE - 1))
        assert cortex.start().client.watch(write(folder / "notes" / "pet.md", KITTEN).parent)["drawers"] > 1000
        assert cortex.client.health()["ok"]
    return cortex.home


@pytest.fixture
def stopped(unstarted, template):
    """A palace with its vectors in Chroma, whose daemon has stopped."""
    shutil.copytree(template, unstarted.home)
    return unstarted


def folders(cortex):
    return set(cortex.home.glob("index/*"))


def assert_whole(cortex):
    cortex.settle()
    assert cortex.top("animal doctor")["text"] == KITTEN
    assert cortex.client.health()["ok"]


def test_a_note_unlike_all_others_is_found_in_a_large_palace(filled, notes):
    for number in range(11, 35):
        write(notes / f"bulk{number}.md", paragraphs(100))
    strays = {"baking recipe": "Grandma's apple pie needs cinnamon.", "orchestra": "The violin string snapped."}
    for text in strays.values():
        filled.client.add(text, wing="home")
    assert filled.client.remine()["drawers"] > 3000
    assert filled.client.health()["ok"]
    assert {question: filled.top(question)["text"] for question in strays} == strays
    assert filled.top("subject seventeen", wing="notes")["text"].startswith("## Part")


def test_a_restart_keeps_the_index_which_holds_no_text(filled):
    before, worker = folders(filled), filled.client.status()["index"]["worker_pid"]
    filled.stop()
    assert not is_running(worker)
    assert not any(b"kitten" in path.read_bytes() for path in (filled.home / "index").rglob("*") if path.is_file())
    assert_whole(filled.start())
    assert folders(filled) == before


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGSTOP], ids=["crash", "hang"])
def test_search_goes_on_by_keyword_while_the_worker_is_replaced(filled, number):
    before, worker = folders(filled), filled.client.status()["index"]["worker_pid"]
    os.kill(worker, number)
    result = filled.client.search("kitten")
    assert (result["mode"], result["results"][0]["text"]) == ("keyword", KITTEN)
    assert "keyword only" in result["notices"][0]
    eventually(lambda: filled.client.status()["index"]["worker_pid"] not in (worker, None))
    assert_whole(filled)
    assert len(folders(filled) - before) == len(folders(filled)) == 1
    assert filled.client.status()["index"]["embedded"] == 101


def scramble(index):
    for path in index.rglob("*"):
        if path.is_file():
            path.write_bytes(b"\xff" * path.stat().st_size)


def cut_short(name):
    def damage(index):
        [path] = index.rglob(name)
        os.truncate(path, path.stat().st_size // 2)

    return damage


def change_a_few_vectors(index):
    """Chroma opens this without complaint, and no file has changed its size."""
    [path] = index.rglob("data_level0.bin")
    vector = np.frombuffer(path.read_bytes(), "<f4", 384, offset=260).tobytes()  # after its 64 links and their count
    for row in (500, 501):
        overwrite(path, row * (260 + len(vector) + 8) + 260, vector[::-1][3:] + vector[:3])


def cut_every_link(index):
    """Every vector is still right, but a search gets nowhere."""
    [path] = index.rglob("data_level0.bin")
    for offset in range(0, path.stat().st_size, 260 + 384 * 4 + 8):
        overwrite(path, offset, b"\0\0")


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        scramble,
        cut_short("data_level0.bin"),
        cut_short("link_lists.bin"),
        change_a_few_vectors,
        cut_every_link,
    ],
    ids=["deleted", "scrambled", "vectors cut short", "links cut short", "wrong vectors", "wrong graph"],
)
def test_a_damaged_index_is_rebuilt_unasked_and_without_embedding(stopped, damage):
    before = folders(stopped)
    damage(stopped.home / "index")
    stopped.start()
    eventually(lambda: set((stopped.home / "index").glob("*")) - before)
    assert_whole(stopped)
    assert stopped.client.status()["index"]["embedded"] == 0


def test_damage_under_a_running_daemon_is_found_by_health_and_mended(filled):
    before = folders(filled)
    cut_short("data_level0.bin")(filled.home / "index")
    assert [check["name"] for check in filled.client.health()["checks"] if not check["ok"]] == ["index"]
    assert filled.client.health(repair=True)["ok"]
    assert (filled.client.status()["pending"], folders(filled) & before) == (0, set())


@pytest.fixture(params=[WITH_CHROMA, ""], ids=["with Chroma", "scanned"])
def of_either_size(stopped, request):
    stopped.configure(request.param)
    stopped.start().settle()
    stopped.stop()


@pytest.mark.usefixtures("of_either_size")
def test_a_deleted_embedding_cache_is_refilled(stopped):
    for path in stopped.home.glob("embeddings.db*"):
        path.unlink()
    stopped.start()
    eventually(lambda: stopped.client.status()["index"]["embedded"] == IN_THE_TEMPLATE)
    assert_whole(stopped)


def test_a_repair_for_poor_recall_keeps_a_cache_that_is_right(palace, model_folder):
    palace.indexer.start()
    add(palace, KITTEN)
    caller = Caller(is_waiting=lambda: True)
    assert await_vectors(palace, caller, None) == 0
    assert list(repair(palace, caller, ["recall"])) == ["Rebuilt the vector index."]
    assert palace.indexer.status()["embedded"] == 1


@pytest.mark.usefixtures("of_either_size")
def test_a_garbled_vector_in_the_cache_is_embedded_again_unasked(stopped):
    with closing(sqlite3.connect(stopped.home / "embeddings.db")) as db, db:
        db.execute("UPDATE embeddings SET vector = CAST(x'ff7b' || substr(vector, 3) AS BLOB) WHERE key = 50")
    stopped.start()
    eventually(lambda: stopped.client.status()["index"]["embedded"] == 1)
    assert_whole(stopped)


@pytest.mark.usefixtures("of_either_size")
def test_a_repair_embeds_again_when_the_cache_itself_is_wrong(stopped):
    shutil.rmtree(stopped.home / "index", ignore_errors=True)
    with closing(sqlite3.connect(stopped.home / "embeddings.db")) as db, db:
        rng = np.random.default_rng(0)
        db.create_function("noise", 0, lambda: unit(rng.normal(size=384)).astype("<f2").tobytes())
        db.execute("UPDATE embeddings SET vector = noise()")
    stopped.start().settle()
    assert "Embedded every drawer again." in stopped.client.health(repair=True)["repaired"]
    assert_whole(stopped)


@pytest.mark.usefixtures("of_either_size")
def test_a_damaged_embedding_cache_is_refilled(stopped):
    cache = stopped.home / "embeddings.db"
    content = cache.read_bytes()
    cache.write_bytes(content[:4096] + b"\xff" * (len(content) - 4096))
    assert stopped.start().top("kitten")["text"] == KITTEN
    eventually(lambda: stopped.client.status()["index"]["embedded"] == IN_THE_TEMPLATE)
    assert_whole(stopped)


def test_many_removals_lead_to_a_compaction(cortex, notes):
    write(notes / "same.md", "# Same\n\nThe same again.\n" * 5500)
    write(notes / "pet.md", KITTEN)
    cortex.client.mine(notes)
    cortex.client.health()
    before = folders(cortex)
    cortex.client.forget(source=notes / "same.md")
    eventually(lambda: folders(cortex) - before)
    assert_whole(cortex)


def test_a_change_of_model_re_embeds_and_never_mixes_vectors(filled, tmp_path, model_folder):
    other = tmp_path / "other-model"
    shutil.copytree(model_folder, other)
    # Two words trade places in the vocabulary, so this model takes a kitten for a piano.
    tokenizer = other / "tokenizer.json"
    swapped = (
        tokenizer.read_text().replace('"kitten"', '"\0"').replace('"piano"', '"kitten"').replace('"\0"', '"piano"')
    )
    tokenizer.write_text(swapped)
    filled.client.add("kitten", wing="words")

    def meaning():
        result = filled.client.search("kitten", wing="words", explain=True)
        return result["results"][0]["explain"]["meaning"]

    same_model = meaning()
    filled.configure(f"{WITH_CHROMA}embedding:\n  model: {other}\n")
    assert filled.client.reload()["changed"] == ["embedding.model"]
    assert filled.client.status()["pending"] > 0
    seen = set()
    eventually(lambda: seen.add(meaning()) or filled.client.status()["index"]["embedded"] == 2 * 102)
    filled.settle()
    assert seen | {meaning()} <= {0, same_model}  # no vector yet, or one from the query's own model
    assert filled.top("violin", wing="words", explain=True)["explain"]["meaning"] > 0.1

    filled.configure(WITH_CHROMA)
    filled.client.reload()
    assert_whole(filled)
    assert filled.client.status()["index"]["embedded"] == 2 * 102


def test_with_no_model_and_no_network_keywords_work_and_say_what_is_missing(tmp_path, notes, model_folder):
    write(notes / "pet.md", KITTEN)
    with Cortex(tmp_path / "palace", HF_HOME=str(tmp_path / "empty"), HF_HUB_OFFLINE="1") as cortex:
        assert "all-MiniLM-L6-v2 is missing" in cortex.json("init", notes)["notices"][0]
        cortex.json("add", "A kitten by hand.")
        result = cortex.json("search", "kitten")
        assert (result["mode"], len(result["results"])) == ("keyword", 2)
        assert "all-MiniLM-L6-v2 is missing" in result["notices"][0]
        assert cortex.run("health").returncode == 1

        shutil.copytree(os.environ["HF_HOME"], tmp_path / "empty", dirs_exist_ok=True, symlinks=True, ignore=others)
        assert cortex.json("init")["index"]["state"] == "ready"
        assert_whole(cortex)


def others(_folder, names):
    return [name for name in names if name.startswith("models--") and "Xenova" not in name]


class WrongModel(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        for header in (("X-Repo-Commit", self.path.split("/")[4]), ("ETag", '"1"'), ("Content-Length", "5")):
            self.send_header(*header)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"wrong")


def test_a_download_with_the_wrong_checksum_is_not_used(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), WrongModel) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        endpoint = f"http://127.0.0.1:{hub.server_port}"
        with Cortex(tmp_path / "palace", HF_HOME=str(tmp_path / "empty"), HF_ENDPOINT=endpoint) as cortex:
            assert "wrong checksum" in cortex.json("init")["index"]["problem"]
        hub.shutdown()


def test_the_cache_keeps_what_is_in_use_and_a_few_spares(tmp_path):
    with closing(EmbeddingCache(str(tmp_path / "cache.db"))) as cache:
        cache.put("model", {name: np.ones(4, np.float32) for name in "abcde"})
        cache.prune("model", ["a"], spare=2)
        assert sorted(cache.get("model", "abcde")) == ["a", "d", "e"]
        assert cache.get("other", "abcde") == {}
