"""A Chat Completions server on 127.0.0.1 that plays a script, and keeps what it was sent."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from typing import Any

from example import Run, run

Json = dict[str, Any]


def call(arguments: str, tool: str = "refund_order", finish: str = "tool_calls") -> Json:
    tool_call = {"id": "call_1", "type": "function", "function": {"name": tool, "arguments": arguments}}
    return {"finish_reason": finish, "message": {"role": "assistant", "tool_calls": [tool_call]}}


def text(content: str) -> Json:
    return {"finish_reason": "stop", "message": {"role": "assistant", "content": content}}


def play(program: str, script: list[Json], typed: bytes = b"") -> tuple[Run, list[Json]]:
    """Runs an example against the script's replies, and then "Done."."""
    replies = iter(script)
    requests: list[Json] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            choice = {"index": 0, **next(replies, text("Done."))}
            reply = {"id": "r", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            return run(program, f"http://127.0.0.1:{server.server_port}/v1", "Help.", typed), requests
        finally:
            server.shutdown()
