"""Text to vectors. Loaded by the index worker alone."""

import hashlib
import mmap
import os
import threading
from collections.abc import Callable
from typing import Protocol

import numpy as np

from cortexd.common.errors import CortexError
from cortexd.common.settings import DEFAULT_MODEL, EmbeddingSettings
from cortexd.index import model_files
from cortexd.index.vectors import Vectors, unit

_ONNX_TOKEN_LIMIT = 256


class Embedder(Protocol):
    key: str
    """Names the weights. Vectors are comparable only under one key."""

    def embed(self, text: str) -> Vectors:
        """Embeds one text, from any thread. Unpadded texts in parallel are faster than batches."""
        ...

    def rest(self) -> None:
        """Gives back what a burst of work has brought into memory."""
        return


class OnnxEmbedder(Embedder):
    def __init__(self, files: model_files.OnnxFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # an arena never gives memory back
        options.enable_mem_pattern = False  # patterns are kept for each input length
        self._file: mmap.mmap | None = None
        if table := files.word_table:  # half of the model, of which a text needs a few rows: leave it in the file
            with open(files.network, "rb") as file:
                self._file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self._words = onnxruntime.OrtValue.ortvalue_from_numpy(
                np.ndarray(table.shape, np.uint8, self._file, table.offset)
            )
            options.add_initializer(table.name, self._words)
        self._session = onnxruntime.InferenceSession(files.network, options, ["CPUExecutionProvider"])
        self._inputs = {node.name for node in self._session.get_inputs()}
        self._tokenizer = Tokenizer.from_file(files.tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_ONNX_TOKEN_LIMIT)
        self.key = f"onnx:{files.digest[:16]}"

    def embed(self, text: str) -> Vectors:
        # Passages are cut by an estimate of their tokens. What still overflows is read as well.
        encoding = self._tokenizer.encode(text)
        return unit(np.concatenate([self._states(part.ids) for part in (encoding, *encoding.overflowing)]).mean(0))

    def rest(self) -> None:
        if self._file:
            self._file.madvise(mmap.MADV_DONTNEED)

    def _states(self, token_ids: list[int]) -> Vectors:
        ids = np.array([token_ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Vectors = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return states


class SentenceTransformerEmbedder(Embedder):
    def __init__(self, name: str, on_fetch: Callable[[], None]) -> None:
        try:
            import torch
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise CortexError(
                "unavailable",
                f"The model {name} needs sentence-transformers. Install cortexd with its `models` extra "
                "and run `cortex daemon restart`, or go back to the default model.",
            ) from error
        torch.set_num_threads(1)
        try:
            self._model = SentenceTransformer(name, device="cpu", local_files_only=True)
        except (OSError, ValueError):
            on_fetch()
            self._model = SentenceTransformer(name, device="cpu")
        self._model.tokenizer.model_max_length = self._model.max_seq_length
        self._tokenizing = threading.Lock()  # a fast tokenizer changes its own settings on every call
        self._model.eval()
        self._torch = torch
        weights = hashlib.sha256()
        for tensor in self._model.parameters():
            weights.update(tensor.detach().flatten()[:1024].float().numpy().tobytes())
        self.key = f"st:{weights.hexdigest()[:16]}"

    def embed(self, text: str) -> Vectors:
        return unit(np.sum([self._embed_window(part) * len(part) for part in self._windows(text)], axis=0))

    def _windows(self, text: str) -> list[str]:
        """`text` in pieces that fit the model, whose limit may be below the one passages were cut for."""
        with self._tokenizing:
            tokens = self._model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        size = self._model.max_seq_length - 2
        starts = [0, *(start for start, _ in tokens["offset_mapping"][size::size])]
        return [text[start:end] or " " for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]

    def _embed_window(self, text: str) -> Vectors:
        with self._tokenizing:
            features = self._model.preprocess([text])
        with self._torch.inference_mode():
            return unit(self._model(features)["sentence_embedding"][0].float().numpy())


def load(settings: EmbeddingSettings, on_fetch: Callable[[], None]) -> Embedder:
    """The configured model. `on_fetch` is called before any download."""
    model = os.path.expanduser(settings.model)
    if settings.backend != "sentence-transformers":
        if model in (DEFAULT_MODEL, f"Xenova/{DEFAULT_MODEL}"):
            return OnnxEmbedder(model_files.default_model(on_fetch))
        if files := model_files.in_folder(model):
            return OnnxEmbedder(files)
    if settings.backend == "onnx" or (os.path.isabs(model) and not os.path.isdir(model)):
        raise CortexError(
            "unavailable",
            f"There is no model at {model}. Set embedding.model to {DEFAULT_MODEL}, or to a folder with "
            "tokenizer.json and model.onnx, and run `cortex daemon reload`.",
        )
    return SentenceTransformerEmbedder(model, on_fetch)
