"""Calls a team's daemon, and does the part of each call that needs this machine's disk."""

import os
from typing import Any
from urllib.parse import urlencode

from cortexd import wire
from cortexd.client import rpc
from cortexd.client.team_connection import TeamConnection
from cortexd.common import checkouts, export_files, limits
from cortexd.common.atomic_write import replacing, storage_errors
from cortexd.common.errors import CortexError
from cortexd.common.paths import check_folder_of, printable
from cortexd.common.phrases import counted
from cortexd.common.team_link import DRAWERS_HEADER


class RemoteConnection(TeamConnection):
    def call(
        self, method: str, params: dict[str, Any], timeout: float | None, on_progress: "rpc.OnProgress" = None
    ) -> Any:
        if method == "export" and "path" in params and not params.get("markdown"):
            return self._download(params["path"], params.get("wing"), timeout)
        if method == "import" and "path" in params and params.get("made_by", "cortexd") == "cortexd":
            flags = [name for name, value in params.items() if value is True]
            return self._upload(params["path"], flags, timeout, on_progress)
        if method == "pause" and "path" in params and not os.path.isdir(params["path"]):
            shown = printable(params["path"])
            raise CortexError("not_found", f"{shown} is not a folder. Give a project's folder, or none.")
        name = "path" if method in ("pause", "resume") else "cwd"
        if name in params:  # only this machine can tell which repository a folder belongs to
            params = params | {name: checkouts.repository_around(params[name]) or params[name]}
        return super().call(method, params, timeout, on_progress)

    def _download(self, path: str, wing: str | None, timeout: float | None) -> wire.Exported:
        shown = printable(path)
        with storage_errors(shown):
            check_folder_of(path)
            export_files.check_replaceable(path)
            query = "" if wing is None else f"?{urlencode({'wing': wing}, errors='replace')}"
            response = self.send("GET", f"/export{query}", timeout)
            if not (count := response.getheader(DRAWERS_HEADER, "")).isdecimal():
                self.result(response)  # which raises the refusal
            with replacing(path) as file:
                file.writelines(self.blocks(response))
        summary = f"Exported {counted(int(count), 'drawer')} of your own to {shown}"
        return {"summary": summary, "path": shown, "drawers": int(count)}

    def _upload(self, path: str, flags: list[str], timeout: float | None, on_progress: "rpc.OnProgress") -> Any:
        shown = printable(path)
        try:
            size = os.stat(path).st_size
            if not os.path.isfile(path):
                raise CortexError("invalid", f"{shown} is not a file. Give one that `cortex export` wrote.")
            if size > limits.MAX_UPLOAD_BYTES:
                limit = f"the limit of {limits.MAX_UPLOAD_BYTES // 2**20} MB"
                raise CortexError("too_large", f"{shown} is over {limit}. Export one wing at a time.")
            with open(path, "rb") as file:
                query = urlencode(dict.fromkeys(flags, "true") | {"name": shown})
                response = self.send("POST", f"/import?{query}", timeout, file)
        except OSError as error:
            raise CortexError("not_found", f"Cannot read {shown}: {error.strerror}. Check the path.") from error
        return self.result(response, on_progress)
