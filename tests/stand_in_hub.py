"""A stand-in for the Hub, on loopback."""

import hashlib
import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "0" * 40


@contextmanager
def serving_hub(folder):
    """Serves the folder's model as test/tiny and its like. The server's `fetched` lists the files that it sent.

    Its `more` may name other folders, by the id to serve them under.
    """
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    sizes = {name: len(content) for name, content in files.items()}
    listings = dict.fromkeys(("gated", "slow", "flaky", "forbidden", "limited"), sizes) | {
        "tiny": sizes | {"pytorch_model.bin": 9, "code.py": 9},
        "huge": sizes | {"model.safetensors": 10**11},
        "pickled": {"config.json": 9, "pytorch_model.bin": 9},
        "sizeless": dict.fromkeys(sizes),
    }

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            parts = self.path.split("?")[0].split("/")
            owner, repo = [*parts[3 if parts[1] == "api" else 1 :], "", ""][:2]
            served, listing = files, listings.get(repo) if owner == "test" else None
            if other := server.more.get(f"{owner}/{repo}"):
                served = {path.name: path.read_bytes() for path in other.iterdir()}
                listing = {name: len(content) for name, content in served.items()}
            status, headers, body = 200, {"X-Repo-Commit": COMMIT}, b""
            if listing is None:
                status, headers = 404, {"X-Error-Code": "RepoNotFound"}
            elif repo == "flaky" and server.is_failing:
                status = 500
            elif "tree" in parts:
                tree = [{"type": "file", "path": name, "size": size, "oid": COMMIT} for name, size in listing.items()]
                body = json.dumps(tree).encode()
            elif parts[1] == "api":
                siblings = [{"rfilename": name, "size": size} for name, size in listing.items()]
                body = json.dumps({"id": f"{owner}/{repo}", "sha": COMMIT, "siblings": siblings}).encode()
            elif repo == "gated":
                status, headers = 401, {"X-Error-Code": "GatedRepo"}
            elif repo in ("forbidden", "limited"):
                status = 403 if repo == "forbidden" else 429
            else:
                body = served[parts[-1]]
                headers["ETag"] = hashlib.sha1(body).hexdigest()
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command == "GET":
                server.fetched += [parts[-1]] * ("ETag" in headers)
                time.sleep(server.delay * ("ETag" in headers and repo == "slow" and parts[-1] != "config.json"))
                with suppress(ConnectionError):
                    self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.fetched, server.is_failing, server.delay, server.more = [], True, 0.4, {}
    server.address = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
