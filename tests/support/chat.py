"""A scripted OpenAI-compatible server on loopback, and made-up questions to put to it."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CRITERIA = [f"Step {number}" for number in range(1, 6)]


def question(number, **fields):
    return {
        "id": f"q{number:02}",
        "audio_path": f"./audio/clip{number}.wav",
        "question": f"What is heard in clip {number}?",
        "choices": ["Rain", "A dog barking", "Church bells", "Traffic"],
        "answer": "A dog barking",
        "modality": ["sound", "music"][number % 2],
        "category": ["Signal Layer", "Semantic Layer"][number % 2],
        "sub-category": "Content Analysis",
        "thinking": "SECRET reasoning",
        "cue": ["SECRET cue"],
        "rubric": [
            {"name": name, "scoring_point": "SECRET rule", "note": "SECRET note", "choices": [0, 1]}
            for name in CRITERIA
        ],
        **fields,
    }


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def rating(points):
    return json.dumps([{"name": name, "score": int(at < points)} for at, name in enumerate(CRITERIA)])


@dataclass
class Response:
    body: bytes | dict | list
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", **message):
    return Response(
        {"choices": [{"message": {"content": content, **message}, "finish_reason": finish_reason}]}
    )


def streamed(*chunks):
    """Server-sent events. A text stands for a piece of the content, and "[DONE]" for itself."""
    chunks = [delta(content=it) if isinstance(it, str) and it != "[DONE]" else it for it in chunks]
    events = (chunk if isinstance(chunk, str) else json.dumps(chunk, ensure_ascii=False) for chunk in chunks)
    body = ": keep-alive\n\n" + "".join(f"data: {event}\n\n" for event in events)
    return Response(body.encode(), headers={"Content-Type": "text/event-stream"})


def delta(finish_reason=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish_reason}]}


def failure(status, message="no", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response({"error": {"message": message}}, status, headers)


@dataclass
class Request:
    number: int
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def text(self):
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else content[-1]["text"]


class ChatServer(ThreadingHTTPServer):
    """`script` takes a Request and gives a Response, a reply's text, or None to hang up."""

    request_queue_size = 256

    def __init__(self, script=lambda request: rating(5)):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.requests = []
        self.lock = threading.Lock()
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def asked(self, model):
        """The requests so far that name this model."""
        return [request for request in self.requests if request.body.get("model") == model]

    def hang(self):
        self.closing.wait()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Clients time out, and are killed.
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        headers = {name.lower(): value for name, value in self.headers.items()}
        with self.server.lock:
            request = Request(len(self.server.requests), self.path, headers, body, time.monotonic())
            self.server.requests.append(request)
        response = self.server.script(request)
        if response is None:
            self.close_connection = True
            return
        response = completion(response) if isinstance(response, str) else response
        content = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.send_response(response.status)
        for name, value in {"Content-Length": len(content), **response.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass
