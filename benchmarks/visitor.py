"""A visitor without a browser: it speaks Streamlit's WebSocket protocol and asks live views, as a page does."""

import json
import time
from contextlib import closing
from http.client import HTTPConnection
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import ClientConnection


class Visitor:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.page, self.page_hash = socket, "", ""
        self.widgets: dict[str, tuple[str, str]] = {}  # key or label → its id, and its fragment's
        self.states: dict[str, WidgetState] = {}
        self.views: dict[str, Any] = {}  # the latest data of each view
        self.seen = ""  # all the text that the last rerun sent
        self.errors: list[str] = []
        self.actions = 0

    def open(self, page: str, query: str = "") -> float:
        self.page, self.page_hash = page, ""
        self.states = {name: state for name, state in self.states.items() if name == "text"}
        return self.rerun(query=query)

    def type(self, text: str) -> float:
        return self.set("text", string_value=text)

    def act(self, view: str, **action: object) -> float:
        self.actions += 1
        actions = [action | {"id": self.actions}]
        start = time.perf_counter()
        with closing(HTTPConnection("127.0.0.1", self.socket.remote_address[1], timeout=120)) as connection:
            connection.request("POST", f"/glass/live/{self.views[view]['token']}", json.dumps(actions))
            self.seen = connection.getresponse().read().decode()
        seconds = time.perf_counter() - start
        self.views[view] = json.loads(self.seen)
        return seconds

    def press(self, label: str) -> float:
        seconds = self.set(label, trigger_value=True)
        del self.states[label]
        return seconds

    def set(self, name: str, **value: Any) -> float:
        identifier, fragment = self.widgets[name]
        self.states[name] = WidgetState(id=identifier, **value)
        return self.rerun(fragment)

    def rerun(self, fragment: str = "", query: str = "") -> float:
        """Seconds until the server has sent everything."""
        request = BackMsg()
        script = request.rerun_script
        script.page_name, script.fragment_id, script.query_string = self.page, fragment, query
        script.page_script_hash = self.page_hash
        script.widget_states.widgets.extend(self.states.values())
        self.seen, start = "", time.perf_counter()
        self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(bytes(self.socket.recv(timeout=120, decode=False)))
            if message.HasField("delta"):
                self.read(message)
            elif message.HasField("navigation"):
                self.page_hash = message.navigation.page_script_hash
            elif message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return time.perf_counter() - start

    def read(self, message: ForwardMsg) -> None:
        element = message.delta.new_element
        kind = element.WhichOneof("type")
        if kind is None:
            return
        content = getattr(element, kind)
        if kind == "exception":
            self.errors.append(content.message)
        elif kind == "html":
            self.seen += content.body
        elif getattr(content, "id", ""):
            key = content.id.split("-", 2)[2]
            self.widgets[content.label if kind == "button" else key] = (content.id, message.delta.fragment_id)
            if kind == "bidi_component":
                self.views[key] = json.loads(content.json)
                self.seen += content.json
