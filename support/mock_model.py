"""A scripted model on loopback that speaks Anthropic's Messages API, so that the real Claude Code can be run."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _stream(model, step):
    """The events of one answer. `step` is its text, or a tool's name and input."""
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": step[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
    usage, reason = {"input_tokens": 1, "output_tokens": 1}, "end_turn" if isinstance(step, str) else "tool_use"
    message = {"id": uuid.uuid4().hex, "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": {**message, "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        step = "Done."
        if request.get("tools") and "count_tokens" not in self.path:  # the others ask for a title or a summary
            self.server.received.append(json.dumps(request["messages"], ensure_ascii=False))
            step = self.server.script.pop(0) if self.server.script else step
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in _stream(request["model"], step):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


class MockModel(ThreadingHTTPServer):
    """Answers with the steps of `script` in turn. `received` has the messages of each request, as JSON."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.received, self.url = [], [], f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
