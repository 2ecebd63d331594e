"""Actions are checked by their types, and no action of the right type breaks a view."""

import json
import random
import subprocess
import sys

import msgspec
import pytest
from msgspec import inspect

from benchmarks.harness import ROOT
from tests.screens import Screen
from transformer.embed import requests
from transformer.embed.result_cache import size_of
from transformer.embed.show_arguments import view_of
from transformer.ui.protocol import Action, Credit

TEXTS = ["", "x", "cross", "weights", "logits", "embedding.weight", "batch.mean", "input", "1\t2\n3", "next_word", "3"]
TEXTS += ["encoder.0.self_attention.q", "grad.logits", "self_attention.weights", "q", "wq", "nan", "9" * 400]
NUMBERS = [-5, -1, 0, 0, 1, 1, 2, 99, 10**7, 10**30]


def refusal(*actions):
    request = {"kind": "screen", "page": "walkthrough", "actions": actions}
    return view_of("course", {}, None).reply(json.dumps(request), "en")[0].error


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ({"to": "walkthrough", "move": 1}, "missing required field `do`"),
        ({"do": "fly"}, "Invalid value 'fly'"),
        ({"do": "move"}, "missing required field `by`"),
        ({"do": "move", "by": "1"}, "Expected `int`, got `str`"),
        ({"do": "move", "by": 1.5}, "Expected `int`, got `float`"),
        ({"do": "move", "by": True}, "Expected `int`, got `bool`"),
        ({"do": "move", "by": 1, "far": True}, "unknown field `far`"),
        ({"do": "teach", "to": ["x"]}, "Expected `str`, got `array`"),
        ({"do": "choose_model", "model": None}, "Expected `str`, got `null`"),
        ({"do": "toggle", "setting": "trail"}, "Invalid enum value 'trail'"),
        ({"do": "pick_cell", "name": "logits", "index": [0, "1"]}, "Expected `int`, got `str`"),
        ({"do": "pick_cell", "name": "logits", "index": [0] * 9}, "length <= 8"),
    ],
)
def test_a_malformed_action_is_refused_with_its_cause_and_its_place(action, cause, caplog):
    error = refusal({"do": "nudge"}, action)
    assert "could not read that request" in error and cause in error and "$.actions[1]" in error
    assert not caplog.text


def any_value(kind, draw):
    match kind:
        case inspect.StructType():
            return kind.cls(**{field.name: any_value(field.type, draw) for field in kind.fields})
        case inspect.UnionType():
            return any_value(draw.choice(kind.types), draw)
        case inspect.CollectionType():
            return [any_value(kind.item_type, draw) for _ in range(draw.randrange(5))]
        case inspect.LiteralType():
            return draw.choice(kind.values)
    pools = {
        inspect.StrType: TEXTS,
        inspect.IntType: NUMBERS,
        inspect.FloatType: NUMBERS,
        inspect.BoolType: [True, False],
        inspect.NoneType: [None],
    }
    return draw.choice(pools[type(kind)])


@pytest.mark.parametrize(
    ("page", "key"),
    [
        ("walkthrough", "walkthrough"),
        ("learning", "backward"),
        ("attention", "attention"),
        ("norms", "norms"),
        ("attention_by_hand", "by_hand"),
    ],
)
def test_no_action_of_the_right_type_breaks_a_view(page, key):
    draw, kinds = random.Random(0), [inspect.type_info(each) for each in requests.kinds_of(Action)]
    screen = Screen(page, model="pocket", text="猫有")
    links = set()
    for _ in range(12):
        actions = [msgspec.structs.replace(any_value(each, draw), to=key) for each in draw.sample(kinds, len(kinds))]
        screen = screen.then(*actions, taught="[]", _taught=None, model="pocket", text="猫有")
        assert screen[key]
        links.add(json.dumps(screen.link))
    assert len(links) > 3, "the actions reach the view"


def test_the_cache_counts_what_a_struct_holds():
    assert size_of([Credit("a" * 1000, "b" * 500)]) == 1500


def test_the_declarations_are_made_without_torch_or_streamlit():
    code = "import sys, transformer.embed.declarations; assert not {'torch', 'streamlit'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
