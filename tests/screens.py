"""Asks for screens as the browser does, without a browser or a server."""

import json

import msgspec

from benchmarks.visitor import flattened
from transformer.embed.model_store import ServerModels
from transformer.embed.requests import ScreenRequest
from transformer.embed.screen import respond
from transformer.ui.run_params import FIELDS

PARTS = {
    "course": [None],
    "flow": [None],
    "walkthrough": [None],
    "attention": [None],
    "norms": [None],
    "why_attention": ["reach", "waiting", "root_d"],
    "positions": ["code", "added", "distance", "order"],
    "decoding": ["by_hand", "sampling", "beam", "forcing", "masks"],
    "what_if": ["switch_off", "rank_heads"],
    "meaning": ["map", "context", "lens", "why", "patch"],
    "learning": ["backward", "residuals", "teach", "replay"],
    "attention_by_hand": [None],
    "today": ["cache", "changes"],
}
EVERY_PART = [(page, part) for page, parts in PARTS.items() for part in parts]


def as_sent(data):
    return json.loads(json.dumps(msgspec.to_builtins(data), allow_nan=False))


class Screen:
    def __init__(self, page, *actions, host=False, **link):
        link = {name: str(value) for name, value in link.items() if value is not None}
        run = {name: link.pop(name) for name in FIELDS if name in link}
        request = msgspec.convert(
            {"page": page, "run": run, "params": link, "actions": as_sent(actions)}, ScreenRequest
        )
        response = respond(request, request.actions, ServerModels(host), "app")
        self.answer = as_sent(response)
        self.page, self.link = self.answer["page"], self.answer["run"] | self.answer["params"]
        self.blocks = list(flattened(self.answer))
        self.words = " ".join(block.get("text") or block.get("remark") or "" for block in self.blocks)

    def then(self, *actions, **changes):
        return Screen(self.page, *actions, **self.link | changes)

    def finished(self):
        return self.then(self.answer["poll"]["action"]).finished() if self.answer["poll"] else self

    def all(self, kind):
        return [block for block in self.blocks if block["kind"] == kind]

    def __getitem__(self, key):
        return next(block for block in self.blocks if block.get("key") == key and block["kind"] != "group")

    @property
    def outputs(self):
        return ["".join(piece["text"] for piece in block["pieces"]) for block in self.all("output")]

    @property
    def problems(self):
        return [block["text"] for block in self.all("text") if block["style"] == "problem"]

    def opened(self, page, **values):
        """Another page, with what the browser carries there."""
        carried = {name: self.link.get(name) for name in ("lang", "notation", "code", "_taught", "_followed")}
        return Screen(page, **self.answer["run"] | carried | values)

    def followed(self, place=0):
        link = self.all("link")[place]
        return self.opened(link["page"], **link["values"])

    def pressed(self, label):
        button = next(each for each in self.all("button") if each["label"] == label)
        return self.then(*filter(None, [button.get("action")]), **button["sets"] or {})
