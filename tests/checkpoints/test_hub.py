"""Downloads, from a stand-in for the Hub on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

import transformer
from transformer import InputError
from transformer.checkpoints import hub

COMMIT = "0" * 40


@pytest.fixture
def stand_in(family_folders, tmp_path, monkeypatch):
    """Serves test/tiny, test/huge, test/pickled and test/gated. Yields the server; `fetched` lists what it sent."""
    files = {path.name: path.read_bytes() for path in family_folders["gpt2"].iterdir()}
    sizes = {name: len(content) for name, content in files.items()}
    listings = {
        "tiny": sizes | {"pytorch_model.bin": 9, "code.py": 9},
        "gated": sizes,
        "huge": sizes | {"model.safetensors": 10**11},
        "pickled": {"config.json": 9, "pytorch_model.bin": 9},
    }

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            parts = self.path.split("?")[0].split("/")
            repo = parts[parts.index("test") + 1] if "test" in parts else ""
            status, headers, body = 200, {"X-Repo-Commit": COMMIT}, b""
            if repo not in listings:
                status, headers = 404, {"X-Error-Code": "RepoNotFound"}
            elif parts[1] == "api":
                siblings = [{"rfilename": name, "size": size} for name, size in listings[repo].items()]
                body = json.dumps({"id": f"test/{repo}", "sha": COMMIT, "siblings": siblings}).encode()
            elif repo == "gated":
                status, headers = 401, {"X-Error-Code": "GatedRepo"}
            else:
                body = files[parts[-1]]
                headers["ETag"] = hashlib.sha1(body).hexdigest()
                server.fetched += [parts[-1]] * (self.command == "GET")
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.fetched = []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    yield server
    server.shutdown()
    server.server_close()


def test_the_size_comes_first_then_progress_and_then_no_network_is_needed(stand_in, family_folders):
    download = hub.plan("test/tiny")
    assert download.size == sum(path.stat().st_size for path in family_folders["gpt2"].iterdir())
    assert (stand_in.fetched, hub.downloaded("test/tiny")) == (["config.json"], None)
    progress = []
    hub.fetch(download, progress.append)
    assert progress == sorted(progress)
    assert progress[0] < progress[-1] == download.size
    assert not {"pytorch_model.bin", "code.py"} & set(stand_in.fetched)

    stand_in.shutdown()
    stand_in.server_close()
    assert transformer.load("test/tiny").family == "gpt2"
    with pytest.raises(InputError, match="network"):
        transformer.load("test/other")


@pytest.mark.parametrize(
    ("name", "cause"), [("missing", "not found"), ("gated", "is gated"), ("huge", "100.0 GB"), ("pickled", "pickles")]
)
def test_refusals_name_their_cause_and_download_nothing(stand_in, name, cause):
    with pytest.raises(InputError, match=cause):
        transformer.load(f"test/{name}")
    assert stand_in.fetched == []
