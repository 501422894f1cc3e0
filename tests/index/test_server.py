"""Promise: the vectors can live on a Chroma server. Moving embeds nothing, and an outage loses nothing."""

import shutil
import signal

import pytest

from cortexd import CortexError
from cortexd.daemon import config
from support.chroma_server import Chroma, free_port
from support.harness import Cortex, eventually, files_under, paragraphs, write

KITTEN = "The kitten was taken to the veterinarian."
VIOLIN = "The violin string snapped."


@pytest.fixture
def chroma(tmp_path):
    with Chroma(tmp_path / "chroma") as server:
        yield server


def point_at(cortex, url):
    cortex.configure(f'index:\n  url: "{url}"\n')


@pytest.fixture
def served(unstarted, chroma, notes):
    write(notes / "pet.md", KITTEN)
    write(notes / "bulk.md", paragraphs(20))
    point_at(unstarted, chroma.url)
    # A proxy that is meant for the model's download must not get the vectors.
    unstarted.start(http_proxy=f"http://127.0.0.1:{free_port()}", no_proxy=None, NO_PROXY=None).client.watch(notes)
    return unstarted


def assert_whole(cortex, embedded):
    assert cortex.settle()["index"]["embedded"] == embedded
    assert cortex.top("animal doctor")["text"] == KITTEN
    assert cortex.client.health()["ok"]


def test_switching_either_way_embeds_nothing_and_leaves_nothing_behind(served, chroma):
    assert list(chroma.counts().values()) == [21]
    assert [path.name for path in files_under(served.home / "index")] == ["seal.json"]
    assert not any(b"kitten" in content for content in files_under(chroma.folder).values())
    assert chroma.url in served.run("status").stdout

    point_at(served, "")
    assert served.client.reload()["changed"] == ["index.url"]
    assert_whole(served, embedded=21)
    assert chroma.counts() == {}

    served.stop()
    point_at(served, f"{chroma.url}/")
    assert_whole(served.start(), embedded=0)
    assert list(chroma.counts().values()) == [21]
    assert len(files_under(served.home / "index")) == 1


def test_while_the_server_is_down_writes_queue_and_search_says_so(served, chroma, notes):
    [name] = chroma.counts()
    chroma.kill()
    served.client.add(VIOLIN)
    write(notes / "pie.md", "Grandma's apple pie needs cinnamon.")
    assert "is down" in served.client.remine()["notices"][0]
    result = served.client.search("violin")
    assert (result["mode"], result["results"][0]["text"]) == ("keyword", VIOLIN)
    assert f"The Chroma server at {chroma.url} is down" in result["notices"][0]
    assert served.client.status()["pending"] == 2
    assert [check["name"] for check in served.client.health()["checks"] if not check["ok"]] == ["index"]

    served.stop()
    assert "is down" in served.start().client.search("violin")["notices"][0]
    chroma.start()
    served.settle()
    assert served.top("orchestra")["text"] == VIOLIN
    assert chroma.counts() == {name: 23}


def test_a_server_that_hangs_holds_up_no_search_and_one_that_was_emptied_is_filled_again(served, chroma):
    chroma.process.send_signal(signal.SIGSTOP)
    eventually(lambda: "is down (timed out)" in str(served.client.search("kitten")["notices"]))
    assert served.top("kitten")["text"] == KITTEN
    chroma.kill()
    shutil.rmtree(chroma.folder)
    chroma.start()
    eventually(lambda: list(chroma.counts().values()) == [21])
    assert_whole(served, embedded=21)


def test_a_copy_of_a_palace_and_a_purge_touch_their_own_collection_alone(served, chroma, tmp_path):
    [original] = chroma.counts()
    served.stop()
    shutil.copytree(served.home, tmp_path / "copy")
    with Cortex(tmp_path / "copy").start() as copy:
        copy.settle()
        [first] = chroma.counts().keys() - {original}
        chroma.kill()
        purged = copy.client.forget(copy.top("kitten")["id"], purge=True)
        assert "keeps dropped vectors in its files" in purged["notices"][-1]
        chroma.start()
        copy.settle()
    counts = chroma.counts()
    assert (counts.pop(original), first in counts, list(counts.values())) == (21, False, [20])


@pytest.mark.parametrize(
    "url", ["localhost:8000", "ftp://h", "http://", "http://h:port", "http://h/?a=b", "http://a b", "http://u:hush@h"]
)
def test_a_bad_url_is_refused_and_not_repeated(tmp_path, url):
    with pytest.raises(CortexError, match=r"bad value for index\.url") as refusal:
        config.load(str(write(tmp_path / "config.yaml", f'index:\n  url: "{url}"\n')))
    assert "hush" not in refusal.value.message
