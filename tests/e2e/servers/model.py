"""A scripted stand-in for the Messages API on loopback, and a client run against it.

usage: model.py TOOL_CALLS_AS_JSON REQUESTS_FILE COMMAND...
The model makes the calls one a turn, then says "done". Every request's body is appended to REQUESTS_FILE.
"""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

calls, requests_file, command = json.loads(sys.argv[1]), sys.argv[2], sys.argv[3:]


def reply_events(request):
    made = json.dumps(request.get("messages")).count('"type": "tool_use"')
    if request.get("tools") and made < len(calls):
        name, arguments = calls[made]
        block = {"type": "tool_use", "id": f"toolu_{made}", "name": name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use"
    else:
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}, "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{made}", "type": "message", "role": "assistant", "model": request["model"], "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        with open(requests_file, "a") as file:
            print(json.dumps(request), file=file)
        if request.get("stream"):
            kind = "text/event-stream"
            body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in reply_events(request))
        else:
            kind, body = "application/json", '{"input_tokens": 1}'
        self.send_response(200)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
address = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}", "ANTHROPIC_API_KEY": "dummy"}
sys.exit(subprocess.call(command, env={**os.environ, **address}, stdin=subprocess.DEVNULL))
