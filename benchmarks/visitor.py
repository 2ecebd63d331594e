"""A visitor without a browser. It asks for screens as a page does, and notes the tokens in every answer."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

import transformer
from transformer.views.naming import distinct

Sighting = tuple[str, tuple[str, ...]]  # the visitor's own sentence, and token labels that an answer showed it


@contextmanager
def streamlit_session(port: int) -> Iterator[None]:
    """An open page also holds one, which costs the server memory."""
    with connect(f"ws://127.0.0.1:{port}/_stcore/stream", max_size=None, proxy=None, ping_interval=None) as socket:
        request = BackMsg()
        request.rerun_script.SetInParent()
        socket.send(request.SerializeToString())
        while not ForwardMsg.FromString(bytes(socket.recv(timeout=120, decode=False))).HasField("script_finished"):
            pass
        yield


def flattened(blocks: list[Any]) -> Iterator[Any]:
    for block in blocks:
        yield block
        yield from flattened(block.get("children", []))


def token_labels(answer: Any) -> Iterator[list[str]]:
    for block in flattened(answer["screen"]):
        if block["kind"] == "attention":
            yield from (kind[axis] for kind in block["kinds"] for axis in ("queries", "keys"))
        elif block["kind"] == "walkthrough":
            axes = [
                each[side]
                for each in block["scene"]["panels"]
                if each and isinstance(each, dict)
                for side in ("rows", "columns")
            ]
            yield from (axis["labels"] for axis in axes if axis["name"] in ("token", "query", "key"))


def foreign(sightings: set[Sighting], model: transformer.Model) -> list[Sighting]:
    """Those whose tokens are not, by a run of our own, the start of that sentence or of its translation."""
    own = {}
    for text in {text for text, _ in sightings}:
        trace = model.run(text)
        own[text] = (trace.source_tokens, trace.target_tokens)
    return [
        (text, seen)
        for text, seen in sightings
        if not any(list(seen) == distinct(each[: len(seen)]) for each in own[text])
    ]


class Visitor:
    def __init__(self, port: int, text: str) -> None:
        self.port, self.page, self.text = port, "walkthrough", text
        self.places: dict[str, dict[str, str]] = {}
        self.run: dict[str, str] = {}  # besides the text
        self.answer: Any = None
        self.fetched_ahead: dict[str, tuple[float, Any]] = {}
        self.sightings: set[Sighting] = set()

    def do(self, *actions: Any, page: str | None = None, **values: str) -> float:
        """Seconds that the server took over the answer. Like a page, it fetches the likely next ones ahead."""
        self.page = page or self.page
        self.places[self.page] = self.places.get(self.page, {}) | values
        fetched = self.fetched_ahead.get(self.request(list(actions)))
        seconds, self.answer = fetched or self.ask(self.request(list(actions)))
        self.run, self.places[self.page] = self.answer["run"], self.answer["place"]
        likely = [self.request([action]) for action in self.answer["ahead"]]
        self.fetched_ahead = {request: self.ask(request) for request in likely}
        return seconds

    def finish(self) -> None:
        while later := self.answer["later"]:
            time.sleep(later["after"] / 1000 + 0.05)  # a page draws each answer first
            self.do(later["action"])

    def request(self, actions: list[Any]) -> str:
        run = self.run | {"text": self.text}
        return json.dumps({"page": self.page, "run": run, "place": self.places[self.page], "actions": actions})

    def ask(self, request: str) -> tuple[float, Any]:
        start = time.perf_counter()
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request("POST", "/glass/screen", request, {"Content-Type": "application/json"})
            response = connection.getresponse()
            body = response.read()
        seconds = time.perf_counter() - start
        if response.status != 200 or b'"style":"problem"' in body:
            raise RuntimeError(f"HTTP {response.status}, or a problem on the page, for {request}")
        answer = json.loads(body)
        self.sightings |= {(self.text, tuple(labels)) for labels in token_labels(answer)}
        return seconds, answer

    def block(self, kind: str) -> Any:
        return next(block for block in flattened(self.answer["screen"]) if block["kind"] == kind)
