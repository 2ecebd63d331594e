"""A visitor without a browser. It asks for screens as a page does, and notes the tokens in every answer."""

import json
import time
from collections.abc import Iterator
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

import transformer
from transformer.ui.naming import distinct

Sighting = tuple[str, tuple[str, ...]]  # the visitor's own sentence, and token labels that an answer showed it


class Tab:
    """What Streamlit's frontend and our component send over the WebSocket."""

    def __init__(self, port: int) -> None:
        self.socket = connect(f"ws://127.0.0.1:{port}/_stcore/stream", max_size=None, proxy=None, ping_interval=None)
        self.component = self.fragment = self.page_hash = ""
        self.count = 0

    def open(self, page: str) -> None:
        message = BackMsg()
        message.rerun_script.page_name = page
        self.socket.send(message.SerializeToString())
        self._data()

    def ask(self, request: dict[str, Any]) -> tuple[Any, bytes]:
        """The reply, and the bytes of any file."""
        self.count += 1
        message = BackMsg()
        message.rerun_script.fragment_id, message.rerun_script.page_script_hash = self.fragment, self.page_hash
        trigger = message.rerun_script.widget_states.widgets.add()
        trigger.id = f"$$STREAMLIT_INTERNAL_KEY_{self.component}__events"
        value = {"id": self.count, "request": json.dumps(request)}
        trigger.json_trigger_value = json.dumps([{"event": "message", "value": value}])
        self.socket.send(message.SerializeToString())
        envelope, _, file = self._data().partition(b"\n")
        return json.loads(envelope)["reply"], file

    def _data(self) -> bytes:
        """Of the bar's component, when the run has finished."""
        data = b""
        while True:
            message = ForwardMsg.FromString(bytes(self.socket.recv(timeout=180, decode=False)))
            element = message.delta.new_element
            if element.HasField("exception"):
                raise RuntimeError(element.exception.message)
            if element.bidi_component.id.endswith("glass-bar"):
                data, self.component = element.bidi_component.bytes, element.bidi_component.id
                self.fragment = message.delta.fragment_id
            self.page_hash = message.navigation.page_script_hash or self.page_hash
            if message.HasField("script_finished"):
                return data


def flattened(parent: Any) -> Iterator[Any]:
    """All the blocks of a response, or of a group."""
    for block in filter(None, [parent.get("top"), parent.get("body"), *parent.get("children", [])]):
        yield block
        yield from flattened(block)


def token_labels(answer: Any) -> Iterator[list[str]]:
    for block in flattened(answer):
        if block["kind"] == "attention":
            yield from (kind[axis] for kind in block["kinds"] for axis in ("queries", "keys"))
        elif block["kind"] == "walkthrough":
            axes = [
                each[side]
                for each in block["scene"]["panels"]
                if each and isinstance(each, dict)
                for side in ("rows", "columns")
            ]
            for axis in (each for each in axes if each["name"] in ("token", "query", "key")):
                yield [label.partition(" → ")[0] for label in axis["labels"]]  # a row may also name the next token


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
        self.tab, self.page, self.text = Tab(port), "", text
        self.params: dict[str, dict[str, str]] = {}  # by page
        self.run: dict[str, str] = {}  # besides the text
        self.answer: Any = None
        self.prefetched: tuple[Any, Any] = None, None  # a request, and what `ask` gave for it
        self.sightings: set[Sighting] = set()

    def __enter__(self) -> "Visitor":
        self.tab.open("")
        self.tab.ask({"kind": "asset", "name": "glass.js"})
        return self

    def __exit__(self, *_: object) -> None:
        self.tab.socket.close()

    def do(self, *actions: Any, page: str | None = None, **values: str) -> float:
        """Seconds that the server took over the screen, also if it was prefetched."""
        if page not in (None, self.page):
            self.page = page
            self.tab.open(page)
        self.params[self.page] = self.params.get(self.page, {}) | values
        request = self.request(*actions)
        seconds, self.answer = self.prefetched[1] if request == self.prefetched[0] else self.ask(request)
        self.run, self.params[self.page] = self.answer["run"], self.answer["params"]
        likely = self.answer["prefetch"] and self.request(self.answer["prefetch"])
        self.prefetched = likely, likely and self.ask(likely)
        return seconds

    def finish(self) -> None:
        while poll := self.answer["poll"]:
            time.sleep(poll["after"] / 1000 + 0.05)  # a page draws each screen first
            self.do(poll["action"])

    def request(self, *actions: Any) -> dict[str, Any]:
        run, params = self.run | {"text": self.text}, self.params[self.page]
        return {"kind": "screen", "page": self.page, "run": run, "params": params, "actions": actions}

    def ask(self, request: dict[str, Any]) -> tuple[float, Any]:
        start = time.perf_counter()
        reply, _ = self.tab.ask(request)
        seconds, screen = time.perf_counter() - start, reply["response"]
        if reply["error"] or any(block.get("style") == "problem" for block in flattened(screen)):
            raise RuntimeError(f"An error, or a problem on the page, for {request}: {reply['error']}")
        self.sightings |= {(self.text, tuple(labels)) for labels in token_labels(screen)}
        return seconds, screen

    def block(self, kind: str) -> Any:
        return next(block for block in flattened(self.answer) if block["kind"] == kind)
