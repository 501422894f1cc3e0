import importlib.util
import itertools
import sys

import pytest

from cortexd.common.errors import CortexError
from cortexd.common.settings import EmbeddingSettings
from cortexd.index import embedders

HAS_EXTRA = importlib.util.find_spec("sentence_transformers") is not None
needs_extra = pytest.mark.skipif(not HAS_EXTRA, reason="the `models` extra is not installed (make test EXTRAS=models)")

FILLER = "The committee met and then the committee went home again. " * 30
TEXTS = [
    "The kitten was taken to the veterinarian.",
    "My cat is ill and needs a doctor",
    "def connect(host: str, port: int = 5432) -> Connection: ...",
    "Rotate the database credentials every ninety days, and tell the on-call engineer. " * 4,
    FILLER + "Volcanoes erupt molten lava. " * 10,
]


def load(**settings):
    return embedders.load(EmbeddingSettings(**settings), lambda: None)


def test_text_past_the_token_limit_still_counts(model_folder):
    embedder = load()
    question = embedder.embed("volcano lava")
    assert embedder.embed(TEXTS[-1]) @ question > embedder.embed(FILLER) @ question + 0.1


@needs_extra
def test_the_two_back_ends_agree(model_folder):
    onnx, torch = load(), load(backend="sentence-transformers")
    ours, theirs = ([embedder.embed(text) for text in TEXTS] for embedder in (onnx, torch))
    assert min(one @ other for one, other in zip(ours[:-1], theirs[:-1], strict=True)) > 0.98
    assert ours[-1] @ theirs[-1] > 0.95  # each pools its windows in its own way
    for first, second in itertools.combinations(range(len(TEXTS) - 1), 2):
        assert ours[first] @ ours[second] == pytest.approx(theirs[first] @ theirs[second], abs=0.05)
    assert onnx.key != torch.key


@needs_extra
def test_a_multilingual_model_works_in_the_daemon(unstarted):
    unstarted.configure("embedding:\n  model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2\n")
    for text in ("Die Katze war beim Tierarzt.", "Der Zug hatte Verspätung."):
        unstarted.json("add", text)
    unstarted.settle(600)
    assert unstarted.top("the train was late")["text"] == "Der Zug hatte Verspätung."


def test_a_model_that_needs_the_extra_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(CortexError, match="`models` extra"):
        load(model="intfloat/e5-small-v2")


def test_a_folder_without_a_model_says_so(tmp_path):
    with pytest.raises(CortexError, match="no model at"):
        load(model=str(tmp_path / "gone"))


def test_the_word_table_that_is_left_in_the_file_gives_the_same_vectors(model_folder):
    mapped, whole = load(), load(model=str(model_folder))
    for text in TEXTS:
        assert mapped.embed(text).tobytes() == whole.embed(text).tobytes()
        mapped.rest()
