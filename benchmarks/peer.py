"""Runs MemPalace from its own virtual environment, in a scratch home, on every core."""

import os
import subprocess
from pathlib import Path

from huggingface_hub import hf_hub_download

MODEL_FILES = "onnx/model.onnx tokenizer.json config.json tokenizer_config.json special_tokens_map.json vocab.txt"


class Peer:
    def __init__(self, scratch, venv, **environment):
        self.palace, self._bin = scratch / "peer", venv.absolute() / "bin"
        model = scratch / "home/.cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
        model.mkdir(parents=True)
        for name in MODEL_FILES.split():
            (model / Path(name).name).symlink_to(hf_hub_download("Xenova/all-MiniLM-L6-v2", name))
        self._environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(scratch / "home"),
            "MEMPALACE_EMBEDDING_THREADS": "0",
            "ORT_DISABLE_TELEMETRY": "1",
            **environment,
        }

    def run(self, *arguments):
        command = [self._bin / "mempalace", "--palace", self.palace, *arguments]
        subprocess.run(command, env=self._environment, check=True, capture_output=True)

    def python(self, code, argument):
        """The code gets the palace and `argument` as its own arguments."""
        command = [self._bin / "python", "-c", code, self.palace, argument]
        return subprocess.Popen(command, env=self._environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
