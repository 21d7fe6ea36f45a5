"""A scripted model server on loopback. It speaks every wire format, and records the requests.

    with LlmServer(lambda call: Say('{"edits": []}')) as server:
        run("--llm-url", server.url, "--llm-model", "scripted")
        assert "front" in server.calls[0].tools

Like a provider, it answers 400 if a tool call has no result or signed reasoning is not sent back.
"""

import json
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from llm_formats import FORMATS, BadRequest, require

APIS = tuple(FORMATS)
ROUTES = {
    "completions": "chat",
    "responses": "responses",
    "messages": "anthropic",
    "embeddings": "embeddings",
}


@dataclass
class Call:
    """A request, in the same terms for every format."""

    api: str
    target: str
    headers: dict  # names in lower case
    body: dict
    size: int  # of the body, in bytes
    system: str = ""
    tools: dict = field(default_factory=dict)  # name -> schema
    turns: list = field(default_factory=list)  # {"role", "text", "calls": [(id, name)], "call_id"}
    schema: dict | None = None

    @property
    def text(self):
        return "\n".join([self.system, *(turn["text"] for turn in self.turns)])


@dataclass
class Say:
    """A reply. Text and arguments that are not strings are sent as JSON."""

    text: object = ""
    calls: list = field(default_factory=list)  # (name, arguments)
    reasoning: str = ""
    finish: str = ""  # "truncated" or "refused"
    cached: int = 0
    cut: bool = False  # the connection is closed before the end
    error: dict | None = None  # sent in place of the second half of the stream


@dataclass
class Status:
    """Any HTTP response."""

    code: int
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Silence:
    """No response until the server is closed, but for a comment every `ping_s` seconds."""

    ping_s: float | None = None


@dataclass
class Flood:
    """A stream that repeats `data` until the client hangs up: in chunks, or as one chunk's header."""

    data: bytes
    chunked: bool = True


def as_text(value):
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def embedding_of(text):
    vector = [0.0] * 16
    for word in text.split():
        vector[zlib.crc32(word.encode()) % 16] += 1
    return vector


def require_tool_results(turns):
    owed = []
    for turn in turns:
        if turn["role"] == "tool":
            require(turn["call_id"] in owed, "a tool result answers no call")
            owed.remove(turn["call_id"])
        else:
            require(not owed, "a tool call has no result")
            owed = [id for id, _ in turn["calls"]]
    require(turns and not owed and turns[-1]["role"] != "assistant", "it is not the assistant's turn")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_POST(self):
        self.close_connection = True
        data = self.rfile.read(int(self.headers["Content-Length"]))
        api = ROUTES[urlsplit(self.path).path.rpartition("/")[2]]
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(api, self.path, headers, json.loads(data), len(data))
        try:
            if api != "embeddings":
                call.system, call.tools, call.turns, call.schema = FORMATS[api].read(call.body)
                require_tool_results(call.turns)
            require(api != "anthropic" or "anthropic-version" in headers, "anthropic-version is required")
        except (BadRequest, KeyError, ValueError) as error:
            return self.send_status(Status(400, {"error": {"message": repr(error)}}))
        action = self.server.answer(call)
        if isinstance(action, Status):
            self.send_status(action)
        elif isinstance(action, Silence):
            self.keep_silent(action.ping_s)
        elif isinstance(action, Flood):
            self.flood(action)
        else:
            self.say(call, action if isinstance(action, Say) else Say(action))

    def send_status(self, status, missing_bytes=0):
        data = as_text(status.body).encode()
        self.send_response(status.code)
        for name, value in {"Content-Type": "application/json", **status.headers}.items():
            self.send_header(name, str(value))
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data[: len(data) - missing_bytes])

    def start_stream(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream; charset=utf-8")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()

    def send_chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def keep_silent(self, ping_s):
        if ping_s:
            self.start_stream()
        while not self.server.closing.wait(ping_s):
            self.send_chunk(b": keep-alive\n\n")

    def flood(self, flood):
        self.start_stream()
        while not self.server.closing.is_set():
            (self.send_chunk if flood.chunked else self.wfile.write)(flood.data)

    def say(self, call, say):
        say = Say(**{**vars(say), "text": as_text(say.text)})
        calls = [
            (f"call_{len(call.turns)}_{i}", name, as_text(given)) for i, (name, given) in enumerate(say.calls)
        ]
        written = len(say.text) + sum(len(arguments) for _, _, arguments in calls)
        reply = FORMATS[call.api].reply(say, calls, (call.size // 4, 1 + written // 4))
        if not call.body.get("stream"):
            return self.send_status(Status(200, say.error or reply), missing_bytes=5 * say.cut)
        events = list(FORMATS[call.api].events(reply))
        if say.error:
            events[len(events) // 2 :] = [{"type": "error", **say.error}]
        text = ": keep-alive\n\n"
        for event in events[:-1] if say.cut else events:
            name = f"event: {event['type']}\r\n" if isinstance(event, dict) and "type" in event else ""
            text += f"{name}data: {as_text(event)}\r\n\r\n"
        data = text.encode()
        self.start_stream()
        for start in range(0, len(data), 997):  # chunks end inside events and characters
            self.send_chunk(data[start : start + 997])
        if not say.cut:
            self.send_chunk(b"")


class LlmServer(ThreadingHTTPServer):
    """`script` is a function of a Call, or a list whose last item repeats. It gives a Say, a Status,
    a Silence, a Flood, or just the text or JSON of a reply. A function may be called from several threads at
    once. Embeddings need no script, unless `embed` is given one. `tls` is an ssl.SSLContext."""

    request_queue_size = 128

    def __init__(self, script, embed=None, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/v1"
        self.script, self.embed = script, embed
        self.calls, self.embedding_calls = [], []
        self.lock, self.closing = threading.Lock(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def finish_request(self, *arguments):
        with suppress(OSError):  # the client hung up
            super().finish_request(*arguments)

    def answer(self, call):
        embedding = call.api == "embeddings"
        script, calls = (self.embed, self.embedding_calls) if embedding else (self.script, self.calls)
        with self.lock:
            calls.append(call)
            count = len(calls)
        if script is None:
            data = [
                {"index": i, "embedding": embedding_of(text)} for i, text in enumerate(call.body["input"])
            ]
            return Status(200, {"data": data[::-1], "usage": {"prompt_tokens": call.size // 4}})
        return script(call) if callable(script) else script[min(count, len(script)) - 1]
