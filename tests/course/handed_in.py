"""Writes entries from the format's description, without the browser's code."""

import base64
import json
import zlib
from functools import cache

from transformer.course.hand_in.marking import ASKERS
from transformer.embed.arrival import arrive
from transformer.embed.model_store import ServerModels
from transformer.embed.requests import ViewState

CAT = {"model": "zh-en", "text": "我有一只猫。"}


def context_of(run):
    return arrive(ViewState(page="course", run=run), [], ServerModels(), any_run=False).context


@cache
def question(name, text=CAT["text"]):
    return ASKERS[name](context_of(CAT | {"text": text}))


def coded(content, version=1):
    code = base64.b32encode(zlib.compress(json.dumps(content, ensure_ascii=False).encode())).decode().rstrip("=")
    return f"GLASS-{version}-{code}-END"


def entry(name, answers=None, browser="a", made=1, part=(1, 1), run=CAT):
    """`answers` has the first answer to each question, and perhaps the last."""
    rows = [
        [asked, *([0, question(asked, run["text"]).digest[:4], answer] for answer in given)]
        for asked, given in (answers or {"runs": ["6"]}).items()
    ]
    return coded([name, browser, made, *part, [run], rows])
