"""What a view does with what it is sent, and who counts as the host."""

import json
import sys

import msgspec
import pytest
from streamlit.testing.v1 import AppTest

import transformer
from benchmarks.harness import ROOT
from transformer.embed import hosting, requests
from transformer.embed.show_arguments import view_of
from transformer.embed.view import View


def send(body, view=None):
    reply, _ = (view or view_of("course", {}, None)).reply(body if isinstance(body, str) else json.dumps(body), "en")
    return msgspec.to_builtins(reply)


def screen(page="attention", **fields):
    return {"kind": "screen", "page": page} | fields


@pytest.mark.parametrize(
    "body",
    [
        "", "{", "[]", "null", "[" * 100_000, '{"kind": "screen", "page": "\\ud800"}', "[" + "9" * 9000 + "]", {},
        screen(3), screen(more=1), screen(run=[]), screen(run={"text": 5}), screen(params={"cell": None}),
        screen(actions={}), screen(actions=[3]), screen(actions=[{"do": "nudge"}] * 65),
        {"kind": "file", "page": "x", "name": "config.json"}, {"kind": "asset", "name": "../assets.py"},
    ],
    ids=lambda body: str(body)[:40],
)  # fmt: skip
def test_a_malformed_request_is_refused(body):
    assert "could not read that request" in send(body)["error"]


def test_a_large_request_is_refused():
    assert "too much text" in send(screen(run={"text": "x" * requests.MAX_BYTES}))["error"]


def test_the_step_to_prefetch_is_the_next_in_the_direction_of_travel():
    forward, back = ({"to": "walkthrough", "do": "move", "by": by} for by in (1, -1))
    state = screen("walkthrough", params={"step": "encoder.input"})
    for actions, likeliest in [([], forward), ([forward], forward), ([forward, back], back)]:
        assert send(state | {"actions": actions})["response"]["prefetch"] == likeliest


def test_a_request_opens_no_path_and_starts_no_download(family_folders):
    for name in (str(family_folders["gpt2"]), "../x", "", "some-owner/not-downloaded"):
        for fields in ({"run": {"model": name}}, {"actions": [{"do": "choose_model", "model": name}]}):
            assert send(screen(**fields))["response"]["run"]["model"] == "zh-en"


def test_a_fault_of_ours_is_logged_and_answered(monkeypatch, caplog):
    monkeypatch.setattr(View, "_reply", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in send(screen())["error"]
    assert "Traceback" in caplog.text


def test_only_the_secret_makes_a_host_and_the_opened_link_works_once():
    rights = hosting.HostRights()
    opened = rights.single_use
    tokens = ["", "猫", rights.secret[:-1], opened, opened, rights.secret, rights.secret]
    assert [rights.admit(each) for each in tokens] == [False, False, False, True, False, True, True]
    rights.enabled = False
    assert not rights.admit(rights.secret)
    assert rights.secret not in rights.link(rights.secret)


def test_show_says_what_it_takes(trace, tmp_path):
    trace.save(tmp_path / "trace")
    for what, cause in [("norm", "no page 'norm'"), (transformer.load_trace(tmp_path / "trace"), "loaded from a file")]:
        with pytest.raises(transformer.InputError, match=cause):
            view_of(what, {}, None)
    with pytest.raises(transformer.InputError, match="only in a page of"):
        transformer.current()


def test_the_script_runs_under_streamlits_own_tester(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # AppTest replaces it
    assert not AppTest.from_file(ROOT / "app.py", default_timeout=60).run().exception
