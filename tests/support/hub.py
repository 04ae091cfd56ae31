"""A stand-in for the Hugging Face Hub on loopback, with as much of its HTTP API as the real clients use."""

import hashlib
import io
import json
import re
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import parse_qs, unquote, urlsplit

import yaml

COMMIT = "c0" * 20

_API = re.compile(
    r"/api/(?P<kind>dataset|model)s/(?P<name>[^/]+/[^/]+)"
    r"(?:/(?P<action>[\w-]+)(?:/(?P<revision>[^/]+))?/?(?P<path>.*))?"
)
_FILE = re.compile(
    r"(?:/(?P<kind>dataset)s)?/(?P<name>[^/]+/[^/]+)/(?P<action>resolve)/(?P<revision>[^/]+)/(?P<path>.+)"
)


@dataclass
class Repo:
    commit: str
    files: dict[str, bytes]
    token: str | None
    gated: bool


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.requests = []
        self.downloads = []
        self.failure = None  # An HTTP status to answer everything with.
        self.limited = {}  # The headers of a 429, by the number of the request that gets it.
        self.seconds_a_file = 0  # How long a download takes.

    def add(self, kind, name, commit, files, *, token=None, gated=False):
        """Serve `files` (path to bytes). With a `token`, the repository is private or `gated`."""
        self.repos[kind, name] = Repo(commit, files, token, gated)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        self.server.requests.append(self.path)
        form = parse_qs(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        url = urlsplit(self.path)
        asked = _API.fullmatch(url.path) or _FILE.fullmatch(url.path)
        if (headers := self.server.limited.get(len(self.server.requests))) is not None:
            return self.send(429, headers=headers)
        if self.server.failure or not asked:
            return self.send(self.server.failure or 404)
        repo = self.server.repos.get((asked["kind"] or "model", asked["name"]))
        action, path = asked["action"], unquote(asked["path"] or "")
        locked = repo and repo.token and self.headers.get("Authorization") != f"Bearer {repo.token}"
        if repo is None or (locked and not repo.gated):
            return self.send(401, headers={"X-Error-Code": "RepoNotFound"})
        if locked and action == "resolve" and path != "README.md":
            return self.send(401, headers={"X-Error-Code": "GatedRepo"})
        if asked["revision"] not in (None, "main", repo.commit):
            return self.send(404, headers={"X-Error-Code": "RevisionNotFound"})
        entries = _entries(repo)
        if action in (None, "revision"):
            siblings = [{"rfilename": name} for name in repo.files]
            for file in siblings if "blobs=true" in url.query.lower() else ():
                entry = entries[file["rfilename"]]
                file.update(size=entry["size"], blobId=entry["oid"])
            return self.send_json({"id": asked["name"], "sha": repo.commit, "siblings": siblings})
        if action == "paths-info":
            return self.send_json([entries[name] for name in form["paths"] if name in entries])
        if action == "tree" and (not path or path in entries):
            deep = "recursive=true" in url.query.lower()
            below = rf"{re.escape(path + '/' if path else '')}{'.+' if deep else '[^/]+'}"
            return self.send_json([entry for name, entry in entries.items() if re.fullmatch(below, name)])
        if action == "resolve" and path in repo.files:
            if self.command == "GET":
                self.server.downloads.append(path)
            headers = {"X-Repo-Commit": repo.commit, "ETag": entries[path]["oid"]}
            if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
                return self.send(206, repo.files[path][int(span[1]) : int(span[2]) + 1], headers)
            return self.send(200, repo.files[path], headers)
        return self.send(404, headers={"X-Error-Code": "EntryNotFound", "X-Repo-Commit": repo.commit})

    do_GET = do_HEAD = do_POST = answer

    def send_json(self, value):
        self.send(200, json.dumps(value).encode(), {"Content-Type": "application/json"})

    def send(self, status, body=b"", headers=()):
        self.send_response(status)
        for name, value in {**dict(headers), "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "HEAD":
            return
        parts = 8 if self.server.seconds_a_file and len(body) > 1e6 else 1
        for part in range(parts):
            time.sleep(self.server.seconds_a_file / parts if parts > 1 else 0)
            self.wfile.write(body[len(body) * part // parts : len(body) * (part + 1) // parts])

    def log_message(self, *_):
        pass


def _entries(repo):
    entries = {}
    for path, content in repo.files.items():
        for folder in map(str, PurePosixPath(path).parents[:-1]):
            entries[folder] = {"type": "directory", "path": folder, "oid": repo.commit, "size": 0}
        oid = hashlib.sha1(content).hexdigest()
        entries[path] = {"type": "file", "path": path, "oid": oid, "size": len(content)}
    return entries


@contextmanager
def serving():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.shutdown()


def environment(url, home):
    """What a new process needs in order to use the Hub at `url`, and no other host."""
    return {
        "HF_ENDPOINT": url,
        "HF_HOME": str(home),
        "HF_HUB_CACHE": str(home / "hub"),
        "HF_DATASETS_CACHE": str(home / "datasets"),
        "HF_HUB_OFFLINE": "0",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        "HF_TOKEN": "",
        "NO_PROXY": "127.0.0.1",
    }


def point_at(url, home, monkeypatch):
    """The same for this process. The libraries read their environment once, on import."""
    import datasets
    import transformers.utils.hub
    from huggingface_hub import HfFileSystem, constants, file_download, hf_api

    for name, value in environment(url, home).items():
        monkeypatch.setenv(name, value)
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    settings = {
        constants: {
            "ENDPOINT": url,
            "HUGGINGFACE_CO_URL_TEMPLATE": template,
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_TOKEN_PATH": str(home / "token"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_TELEMETRY": True,
        },
        file_download: {"HUGGINGFACE_CO_URL_TEMPLATE": template},  # Before 1.0, it has its own copy.
        hf_api.api: {"endpoint": url},
        transformers.utils.hub: {"_hf_api": None, "TRANSFORMERS_CACHE": str(home / "hub")},
        datasets.config: {
            "HF_ENDPOINT": url,
            "HUB_DATASETS_URL": url + "/datasets/{repo_id}/resolve/{revision}/{path}",
            "HF_DATASETS_CACHE": home / "datasets",
            "DOWNLOADED_DATASETS_PATH": home / "datasets" / "downloads",
            "HF_HUB_OFFLINE": False,
            "HF_UPDATE_DOWNLOAD_COUNTS": False,
            "USE_PARQUET_EXPORT": False,
        },
    }
    for module, values in settings.items():
        for name, value in values.items():
            monkeypatch.setattr(module, name, value, raising=False)  # Older versions lack some.
    HfFileSystem.clear_instance_cache()


def dataset_files(configs, features=None, shards=1):
    """The files that `push_to_hub` leaves for {config: {split: {column: cells}}}. Bytes stand for audio."""
    import datasets
    import pyarrow as pa
    import pyarrow.parquet as pq

    files, card = {}, {"configs": [], "dataset_info": []}
    for config, splits in configs.items():
        folder = "data" if config == "default" else config
        for split, columns in splits.items():
            stored = {
                name: [{"bytes": cell, "path": None} if isinstance(cell, bytes) else cell for cell in cells]
                for name, cells in columns.items()
            }
            table = pa.table(stored)
            types = datasets.Features.from_arrow_schema(table.schema)
            for name, cells in stored.items():
                if isinstance(cells[0], dict) and "path" in cells[0]:
                    types[name] = datasets.Audio()
            types.update({name: kind for name, kind in (features or {}).items() if name in columns})
            table = pa.table(stored, schema=types.arrow_schema)
            size = -(-len(table) // shards)
            for shard in range(shards):
                pq.write_table(table.slice(shard * size, size), file := io.BytesIO())
                files[f"{folder}/{split}-{shard:05}-of-{shards:05}.parquet"] = file.getvalue()
        patterns = [{"split": split, "path": f"{folder}/{split}-*"} for split in splits]
        sizes = [
            {"name": split, "num_bytes": 1, "num_examples": len(next(iter(columns.values())))}
            for split, columns in splits.items()
        ]
        card["configs"].append({"config_name": config, "data_files": patterns})
        card["dataset_info"].append(
            {"config_name": config, "features": types._to_yaml_list(), "splits": sizes}
        )
    return files | {"README.md": f"---\n{yaml.safe_dump(card, sort_keys=False)}---\n".encode()}
