"""A scripted model on loopback, so that the real agents can be run. It speaks the API that each of them calls."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _messages(request, step):
    """Anthropic's Messages API, for Claude Code. `step` is the answer's text, or a tool's name and input."""
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": step[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
    usage, reason = {"input_tokens": 1, "output_tokens": 1}, "end_turn" if isinstance(step, str) else "tool_use"
    message = {"id": uuid.uuid4().hex, "type": "message", "role": "assistant", "model": request["model"], "content": []}
    yield {"type": "message_start", "message": {**message, "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(_, step):
    """OpenAI's Responses API, for Codex. A tool whose input is text is a custom one, and `a/b` has a namespace."""
    name, call = uuid.uuid4().hex, {"call_id": f"call_{uuid.uuid4().hex}"}
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    elif isinstance(step[1], str):
        item = {"type": "custom_tool_call", "name": step[0], "input": step[1], **call}
    else:
        namespace, _, tool = step[0].rpartition("/")
        item = {"type": "function_call", "name": tool, "arguments": json.dumps(step[1]), **call}
        item |= {"namespace": namespace} if namespace else {}
    yield {"type": "response.created", "response": {"id": name}}
    yield {"type": "response.output_item.done", "output_index": 0, "item": {"id": f"item_{name}", **item}}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.completed", "response": {"id": name, "usage": usage}}


def _completions(request, step):
    """OpenAI's chat completions, for Copilot CLI and OpenCode."""
    delta = {"role": "assistant", "content": step}
    if not isinstance(step, str):
        call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function"}
        call["function"] = {"name": step[0], "arguments": json.dumps(step[1])}
        delta = {"role": "assistant", "tool_calls": [call]}
    chunk = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 1, "model": request["model"]}
    yield {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    ending = {"index": 0, "delta": {}, "finish_reason": "stop" if isinstance(step, str) else "tool_calls"}
    yield {**chunk, "choices": [ending], "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}


def _contents(_, step):
    """Google's generateContent, for Gemini CLI."""
    part = {"text": step} if isinstance(step, str) else {"functionCall": {"name": step[0], "args": step[1]}}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }


_APIS = {"/messages": _messages, "/responses": _responses, "/completions": _completions, "enerateContent": _contents}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not (
            api := next((api for ending, api in _APIS.items() if self.path.partition("?")[0].endswith(ending)), None)
        ):
            self.send_error(404)
            return
        step = "Done."
        if request.get("tools") or api is _responses:  # the others ask for a title or a summary
            self.server.received.append(json.dumps(request, ensure_ascii=False))
            step = self.server.script.pop(0) if self.server.script else step
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in api(request, step(self.server.received[-1]) if callable(step) else step):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n" * (api is _completions))

    def log_message(self, *_):
        pass


class MockModel(ThreadingHTTPServer):
    """Answers with the steps of `script` in turn; a function makes its step from the request.

    `received` has each request, as JSON.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.received, self.url = [], [], f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
