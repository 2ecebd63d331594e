"""Drives the system's own WebKit and Firefox, which Playwright cannot.

WebKit speaks WebDriver, and Firefox speaks WebDriver BiDi. Both describe keys and clicks in the same way.
"""

import json
import os
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import count
from pathlib import Path

from websockets.sync.client import connect

from benchmarks.harness import SCREEN, SETTLED, free_port, listening
from tests.browser.actions import required

ENTER = "\ue007"
PATIENCE = 90  # seconds


@dataclass
class Engine:
    go: object  # to an address
    evaluate: object  # an expression whose promise gives a string
    perform: object  # WebDriver's list of actions

    def run(self, function, argument=None):
        call = f"({function})({json.dumps(argument)})"
        return json.loads(self.evaluate(f"Promise.resolve({call}).then((value) => JSON.stringify(value ?? null))"))

    def wait_for(self, function, argument=None):
        deadline = time.monotonic() + PATIENCE
        while not (value := self.run(function, argument)):
            assert time.monotonic() < deadline, (function, argument, self.run("() => document.body.innerText"))
            time.sleep(0.05)
        return value

    def text(self, selector):
        return self.wait_for("(selector) => document.querySelector(selector)?.textContent", selector)

    def click(self, selector, across=0.5, down=0.5):
        self.wait_for(SETTLED)
        left, top, width, height = self.wait_for(
            """(selector) => {
              const element = document.querySelector(selector);
              element?.scrollIntoView({ block: "center" });
              const box = element?.getBoundingClientRect();
              return box?.width && [box.x, box.y, box.width, box.height];
            }""",
            selector,
        )
        move = {"type": "pointerMove", "x": round(left + across * width), "y": round(top + down * height)}
        steps = [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self.perform([{"type": "pointer", "id": "mouse", "actions": steps}])
        self.wait_for(SETTLED)

    def type(self, keys):
        steps = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.perform([{"type": "key", "id": "keyboard", "actions": steps}])
        self.wait_for(SETTLED)


@contextmanager
def running(command, port, files=None, **environment):
    """In a home folder of its own with those files, and in a process group that ends with it."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, open(f"{home}/log", "w+") as log:
        for name, content in (files or {}).items():
            Path(home, name).write_text(content)
        environment |= {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home, "LANG": "C.UTF-8"}
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log, start_new_session=True)
        try:
            deadline = time.monotonic() + PATIENCE
            while not listening(port):
                assert process.poll() is None and time.monotonic() < deadline, (log.seek(0), log.read())
                time.sleep(0.1)
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            process.wait()


@contextmanager
def webkit():
    port = free_port()

    def post(path, **body):
        connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
        response = connection.getresponse()
        value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    screen = f"--server-args=-screen 0 {SCREEN[0]}x{SCREEN[1] + 100}x24"
    command = [required("xvfb-run"), "--auto-servernum", screen, required("WebKitWebDriver"), f"--port={port}"]
    with running(command, port, WEBKIT_DISABLE_COMPOSITING_MODE="1", NO_AT_BRIDGE="1"):
        session = "/session/" + post("/session", capabilities={})["sessionId"]
        yield Engine(
            lambda url: post(f"{session}/url", url=url),
            lambda expression: post(f"{session}/execute/sync", script=f"return {expression}", args=[]),
            lambda actions: post(f"{session}/actions", actions=actions),
        )


@contextmanager
def firefox():
    port, numbers = free_port(), count()

    def send(method, **params):
        socket.send(json.dumps({"id": (number := next(numbers)), "method": method, "params": params}))
        while (reply := json.loads(socket.recv(PATIENCE))).get("id") != number:
            pass
        assert reply["type"] == "success" and reply["result"].get("type") != "exception", reply
        return reply["result"]

    command = [
        required("firefox-esr"),
        "--headless",
        "--profile",
        ".",
        f"--remote-debugging-port={port}",
        "about:blank",
    ]
    with (
        running(command, port, {"user.js": 'user_pref("network.dns.disabled", true);'}),  # so it calls no other host
        connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None, open_timeout=PATIENCE) as socket,
    ):
        send("session.new", capabilities={})
        tab = {"context": send("browsingContext.create", type="tab")["context"]}
        yield Engine(
            lambda url: send("browsingContext.navigate", **tab, url=url, wait="complete"),
            lambda code: send("script.evaluate", target=tab, expression=code, awaitPromise=True)["result"]["value"],
            lambda actions: send("input.performActions", **tab, actions=actions),
        )
