"""What a real server does with what it is sent."""

import json
import random
import socket
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection

import pytest
from streamlit.testing.v1 import AppTest

from benchmarks.harness import ROOT, serving
from transformer.embed import requests, streamlit_internals

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def send():
    with serving() as server:

        def request(body, headers=JSON, path="/glass/screen", method="POST"):
            with closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
                with suppress(ConnectionError):  # it may answer before it has read everything
                    connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
                response = connection.getresponse()
                return response.status, response.read().decode()

        yield request
        assert "Traceback" not in server.log.read_text()


def acting(**action):
    return {"page": "attention", "actions": [{"to": "attention"} | action]}


@pytest.mark.parametrize(
    "body",
    [
        b"", b"{", b"\xff\xfe", b"[]", b"null", b"[" * 100_000, b'{"page": "\\ud800"}', b"[" + b"9" * 9000 + b"]", {},
        {"page": 3}, {"page": "norms", "more": 1}, {"page": "norms", "run": []}, {"page": "", "run": {"text": 5}},
        {"page": "norms", "place": {"cell": None}}, {"page": "norms", "actions": {}}, {"page": "norms", "actions": [3]},
        {"page": "norms", "actions": [{"move": 1}]}, {"page": "norms", "actions": [{"to": "x"}] * 65},
        acting(head=None), acting(head="1"), acting(head=True), acting(head=1.5), acting(head=10**30), acting(other=1),
        acting(index=[[0]]), acting(index=[0] * 9),
    ],
    ids=lambda body: str(body)[:40],
)  # fmt: skip
def test_a_malformed_body_is_refused(send, body):
    assert send(body)[0] == 400


def test_no_well_formed_action_breaks_a_view(send):
    draw = random.Random(0)
    values = {
        str: ["", "x", "whole", "cross", "logits", "embedding.weight", "batch.mean", "input", "1\t2\n3", "next_word"],
        int: [-5, -1, 0, 1, 2, 99, 10**7],
        bool: [True, False],
        list: [[], [0], [0, -1, 0], [0, 1, 1], [0, 99, 0, 0]],
    }
    groups = ["move", "seek", "step", "name index", "back", "layer", "head", "written", "switch", "kind", "token hide"]
    groups += ["row column text", "row column block", "rows columns"]
    for page in ["walkthrough", "attention", "norms"] * 8:
        fields = [draw.choice(groups).split() for _ in range(12)]
        actions = [
            {"to": page} | {name: draw.choice(values[requests.TYPE_OF[name]]) for name in each} for each in fields
        ]
        assert send({"page": page, "run": {"model": "pocket"}, "actions": actions})[0] == 200, actions


def test_size_type_and_origin(send):
    page = {"page": "walkthrough"}
    assert send(page | {"run": {"text": "x" * requests.MAX_BYTES}})[0] == 413
    assert send(iter([b" " * 100_000] * 4))[0] == 413, "with no length declared"
    assert send(page, {"Content-Type": "text/plain"})[0] == 415
    for headers, status in [
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "http://school.example:8080", "Host": "school.example"}, 200),
    ]:
        assert send(page, JSON | headers)[0] == status, headers


def test_it_opens_no_path_and_starts_no_download(send, family_folders):
    for name in (str(family_folders["gpt2"]), "../x", "", "some-owner/not-downloaded"):
        for body in ({"run": {"model": name}}, {"actions": [{"to": "model", "value": name}]}):
            status, text = send({"page": "walkthrough"} | body)
            assert (status, json.loads(text)["run"]["model"]) == (200, "zh-en")
    assert send(None, path="/glass/assets/1/..%2Fassets.py", method="GET")[1].find("import json") == -1
    assert send({"page": "x"}, path="/glass/file/config.json")[0] == 404


def test_through_a_relay_a_stranger_is_not_the_host(send):
    offers = ["Other…" in send({"page": "walkthrough"}, JSON | host)[1] for host in ({}, {"Host": "relay.example:9"})]
    assert offers == [True, False]


def test_streamlits_error_dialogs_are_off(send):
    assert json.loads(send(None, path="/_stcore/host-config", method="GET")[1])["blockErrorDialogs"] is True


def test_open_sockets_lose_their_delay():
    with socket.socket() as listening:
        streamlit_internals.stop_delaying_answers()
        assert listening.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_script_runs_under_streamlits_own_tester(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # AppTest replaces it
    assert not AppTest.from_file(ROOT / "app.py", default_timeout=60).run().exception
