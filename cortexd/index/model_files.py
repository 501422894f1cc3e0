"""Finds a model's files, and downloads the default model once."""

import hashlib
import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cortexd.common.errors import CortexError

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_CHECKSUMS = {
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_ANSWER_SECONDS = 30
_NETWORK_NAMES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class WordTable(NamedTuple):
    """Where a network's file holds the embedding of each token, at a byte a dimension."""

    name: str
    offset: int
    shape: tuple[int, int]


class OnnxFiles(NamedTuple):
    network: str
    tokenizer: str
    digest: str
    word_table: WordTable | None = None


_WORD_TABLE = WordTable("embeddings.word_embeddings.weight_quantized", 288_599, (30_522, 384))
"""That of the default model, whose checksum pins the place."""


def _files(network: str, tokenizer: str, checksums: Iterable[str]) -> OnnxFiles:
    return OnnxFiles(network, tokenizer, hashlib.sha256("".join(checksums).encode()).hexdigest())


def _sha256(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def in_folder(folder: str) -> OnnxFiles | None:
    tokenizer = os.path.join(folder, "tokenizer.json")
    for name in _NETWORK_NAMES:
        network = os.path.join(folder, name)
        if os.path.isfile(network) and os.path.isfile(tokenizer):
            return _files(network, tokenizer, map(_sha256, (network, tokenizer)))
    return None


def default_model(on_fetch: Callable[[], None]) -> OnnxFiles:
    network, tokenizer = (_verified(name, checksum, on_fetch) for name, checksum in _CHECKSUMS.items())
    return _files(network, tokenizer, _CHECKSUMS.values())._replace(word_table=_WORD_TABLE)


def _verified(name: str, checksum: str, on_fetch: Callable[[], None]) -> str:
    # The cache's layout is documented, and the hub client would take longer to import than the model does to load.
    from huggingface_hub.constants import HF_HUB_CACHE

    cached = os.path.join(HF_HUB_CACHE, f"models--{_REPOSITORY.replace('/', '--')}", "snapshots", _REVISION, name)
    if (is_cached := os.path.isfile(cached)) and _sha256(cached) == checksum:
        return cached
    on_fetch()
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        # With no network this fails at once, where the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(_REPOSITORY, name, revision=_REVISION), timeout=_ANSWER_SECONDS)
        path = hf_hub_download(_REPOSITORY, name, revision=_REVISION, force_download=is_cached)
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        raise CortexError(
            "unavailable",
            f"The model {_REPOSITORY} is missing and could not be downloaded from huggingface.co "
            f"({type(error).__name__}). Connect to the network and run `cortex init`, or set "
            "embedding.model to a folder that holds it.",
        ) from error
    if _sha256(path) != checksum:
        cause = f"The downloaded model file {path} has the wrong checksum and was not used."
        advice = "Check any proxy or mirror, then run `cortex init`."
        raise CortexError("unavailable", f"{cause} {advice}")
    return path
