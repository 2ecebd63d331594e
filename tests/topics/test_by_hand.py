"""Attention by hand, against PyTorch's own attention and against arithmetic done by hand."""

import base64
import math
import random

import numpy as np
import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from tests.paper import calculated
from tests.screens import Screen
from transformer.topics.by_hand.presets import PRESETS
from transformer.ui.run_params import FIELDS

TWO_TOKENS = {"hand_from": "qkv", "hand_tokens": "I,am", "hand_q": "1,0;0,2", "hand_k": "1,1;0,1", "hand_v": "4,0;0,8"}


def page(*actions, **link):
    return Screen("attention_by_hand", *({"to": "by_hand"} | action for action in actions), **link)


def act(screen, **action):
    return screen.then({"to": "by_hand"} | action)


def panels(screen):
    bands = screen["by_hand"]["bands"]
    return [each for band in bands for each in band["first"] + band.get("second", [])]


def matrices(screen):
    return {
        each["title"].split()[0]: torch.tensor(np.frombuffer(base64.b64decode(each["values"]), np.float32))
        .view(len(each["rows"]["indices"]), -1)
        .double()
        for each in panels(screen)
    }


def texts(screen, table):
    return screen["by_hand"]["tables"][table]["texts"]


def written(line):
    return "".join(each if isinstance(each, str) else each["text"] for each in line["pieces"])


def in_link(matrix):
    return ";".join(",".join(f"{each:g}" for each in row) for row in matrix.tolist())


def test_it_attends_to_dog_and_the_numbers_are_said_to_be_made_up_until_they_are_changed():
    screen = page()
    assert screen["by_hand"]["bands"][0]["lines"]["finding"] == "“it” attends most to “dog”: 0.73"
    assert "Made-up" in screen["by_hand"]["note"]
    assert "Your own" in act(screen, do="edit_cell", table="x", row=0, column=0, text="-2")["by_hand"]["note"]


def test_two_tokens_by_hand():
    shown = matrices(page(**TWO_TOKENS, hand_root="off"))
    first = math.e / (math.e + 1)
    assert list(shown) == ["A", "Â", "O"]
    assert shown["A"].tolist() == [[1, 0], [2, 2]]
    assert shown["O"].flatten().tolist() == pytest.approx([4 * first, 8 * (1 - first), 2, 4])
    masked = page(**TWO_TOKENS, hand_mask="on", hand_step="heads", hand_cell="0,0,0,0")
    (line,) = masked["by_hand"]["arithmetic"]
    assert (line["subject"], written(line), line["value"]) == ("O[I, 0]", "1×4 + 0×0", "4")


@pytest.mark.parametrize("seed", range(16))
def test_any_numbers_and_switches_agree_with_pytorch(seed):
    draw, generator = random.Random(seed), torch.Generator().manual_seed(seed)
    tokens, d_model, d_k, heads = draw.randint(2, 6), draw.randint(1, 8), draw.randint(1, 8), draw.randint(1, 2)
    scaled, causal, given, in_columns = (draw.random() < 0.5 for _ in range(4))

    def drawn(*shape):
        return torch.randint(-4, 5, shape, generator=generator).double() / 4

    d_v, queries = draw.randint(1, 8), draw.randint(1, 6) if given else tokens
    x, w_o = drawn(tokens, d_model), drawn(heads * d_v, d_model)
    w = [drawn(heads, d_model, width) for width in (d_k, d_k, d_v)]
    q_k_v = [(drawn(queries, d_model) if given else x) @ w[0], x @ w[1], x @ w[2]]
    tables = {
        f"{'' if given else 'w'}{role}{head or ''}": matrix
        for role, each in zip("qkv", q_k_v if given else w, strict=True)
        for head, matrix in enumerate(each)
    }
    tables |= ({} if given else {"x": x}) | ({"wo": w_o} if heads == 2 else {})
    switches = {"hand_root": scaled, "hand_mask": causal, "hand_second": heads == 2}
    screen = page(
        **{f"hand_{name}": in_link(each) for name, each in tables.items()},
        **{name: "on" if each else "off" for name, each in switches.items()},
        hand_from="qkv" if given else "x",
        notation="columns" if in_columns else "rows",
    )
    wanted = scaled_dot_product_attention(*q_k_v, is_causal=causal, scale=None if scaled else 1)
    wanted = torch.cat(list(wanted), dim=1) @ w_o if heads == 2 else wanted[0]
    found = matrices(screen)["Z" if heads == 2 else "O"]
    torch.testing.assert_close(found.T if in_columns else found, wanted, rtol=1e-5, atol=1e-6)

    for panel, values in zip(panels(screen), matrices(screen).values(), strict=True):
        row, column = (draw.randrange(size) for size in values.shape)
        index = list(panel["index"])
        index[panel["rows"]["dimension"]], index[panel["columns"]["dimension"]] = row, column
        picked = act(screen, do="pick_cell", name=panel["name"], index=index)
        line = picked["by_hand"]["arithmetic"][-1]
        assert line["subject"].startswith(panel["title"].split()[0] + "[")
        assert calculated(line["value"]) == pytest.approx(values[row, column].item(), abs=6e-4)
        if "mask" not in panel["title"]:
            assert calculated(written(line).split(" = ")[0]) == pytest.approx(calculated(line["value"]), 0.01, 1e-3)
        for piece in line["pieces"]:
            if isinstance(piece, dict) and piece["name"] in tables:
                typed = texts(picked, piece["name"])[piece["index"][0]][piece["index"][1]]
                assert calculated(piece["text"]) == pytest.approx(float(typed), abs=6e-4)
            elif isinstance(piece, dict):
                assert piece["name"] in {each["name"] for each in panels(screen)}


def test_what_the_presets_say_is_true():
    buttons = dict(zip(PRESETS, page(hand_x="9;9")["hand_presets"]["children"], strict=True))
    even = matrices(page(**buttons["even"]["sets"], hand_mask="on"))
    torch.testing.assert_close(even["O"], even["V"].cumsum(dim=0) / torch.tensor([[1], [2], [3]]))
    soft, sharp = (matrices(page(**buttons["wide"]["sets"], hand_root=each))["Â"] for each in ("on", "off"))
    assert (sharp.amax(dim=1) > soft.amax(dim=1)).all()
    for button in buttons.values():
        for start in ("x", "qkv"):
            screen = page(**button["sets"], hand_from=start, hand_second="on")
            assert (screen["by_hand"]["problem"], screen["by_hand"]["note"][:7]) == ("", "Made-up")


def test_q_k_and_v_go_on_from_what_x_made_and_neither_start_loses_its_numbers():
    edited = act(page(hand_second="on"), do="edit_cell", table="wq1", row=0, column=0, text="3")
    given = edited.then(hand_from="qkv")
    assert matrices(given)["Z"].equal(matrices(edited)["Z"])
    back = act(given, do="edit_cell", table="q", row=1, column=1, text="7").then(hand_from="x", hand_second="off")
    assert texts(back.then(hand_second="on"), "wq1")[0][0] == "3"
    assert texts(back.then(hand_from="qkv"), "q")[1][1] == "7"


def test_a_paste_brings_its_names_and_a_table_that_no_longer_fits_is_named_and_kept():
    screen = act(page(), do="paste_cells", table="x", row=0, column=0, text="word\tf0\tf1\n我\t1\t−2,5\n<b>\t3\t4\n")
    assert texts(screen, "x") == [["1", "−2,5"], ["3", "4"]]
    assert "W_Q is 3 × 2, and must be 2 × 2 to go with X." in screen["by_hand"]["problem"]
    assert texts(screen, "wq") == PRESETS["dog"].texts["wq"]
    assert act(screen, do="fit_tables")["by_hand"]["bands"][0]["lines"]["tokens"] == ["我", "<b>"]


def paste(screen, **blocks):
    for name, block in blocks.items():
        screen = act(screen, do="paste_cells", table=name, row=0, column=0, text=block)
    return screen


def test_one_query_three_keys_and_wider_values():
    screen = paste(
        page(hand_from="qkv", hand_root="off"), q="it\t1\t0", k="a 0 1\nb 0 2\nc 0 3", v="3 0 0; 0 6 0; 0 0 9/2"
    )
    assert matrices(screen)["O"].tolist() == [pytest.approx([1, 2, 1.5])]
    assert screen["by_hand"]["bands"][0]["lines"]["finding"] == "“it” attends equally to “a”, “b”, “c”: 0.33 each"
    renamed = act(
        act(screen, table="q", do="rename_token", token=0, text="he"), table="k", do="rename_token", token=0, text="x"
    ).then()
    assert (renamed.link["hand_queries"], renamed.link["hand_tokens"][:5]) == ("he", "x,b,c")
    assert renamed["by_hand"]["arithmetic"][0]["subject"] == "Â[he, x]"
    assert matrices(screen.then(hand_mask="on"))["O"].tolist() == [[3, 0, 0]]


def test_names_pasted_with_q_serve_keys_that_are_pasted_without():
    screen = paste(page(hand_from="qkv"), q="u 1 0\nv 0 1", k="1 0; 0 1", v="1 2; 3 4")
    lines = screen["by_hand"]["bands"][0]["lines"]
    assert lines["queries"] == lines["tokens"] == ["u", "v"]


def test_values_of_another_width_carry_over_from_x():
    screen = paste(page(), wv="1 2 3; 4 5 6; 7 8 9").then(hand_second="on")
    assert matrices(screen.then(hand_from="qkv"))["Z"].equal(matrices(screen)["Z"])


@pytest.mark.parametrize("seed", range(12))
def test_the_remedy_for_tables_that_do_not_fit_keeps_every_number(seed):
    draw = random.Random(seed)
    screen = page(hand_from=draw.choice(["x", "qkv"]), hand_second=draw.choice(["on", "off"]))
    typed = {
        name: torch.arange(1, 37).view(6, 6)[: draw.randint(2, 6), : draw.randint(1, 6)]
        for name in screen["by_hand"]["tables"]
    }
    fitted = act(paste(screen, **{name: str(each.tolist()) for name, each in typed.items()}), do="fit_tables")
    assert (fitted["by_hand"]["problem"], fitted["by_hand"]["remedy"]) == ("", "")
    for name, each in typed.items():
        now = torch.tensor([list(map(int, row)) for row in texts(fitted, name)])
        assert now[: each.shape[0], : each.shape[1]].equal(each)
        assert now.sum() == each.sum()


def test_a_size_changes_only_its_own_axis():
    screen = paste(page(**TWO_TOKENS), k="1 2 3; 4 5 6").then({"do": "enter", "to": "hand_tokens_count", "value": "3"})
    assert texts(screen, "k") == [["1", "2", "3"], ["4", "5", "6"], ["0", "0", "0"]]
    assert screen["by_hand"]["problem"] == "K is 3 × 3, and must be 3 × 2 to go with Q."


def test_in_columns_a_person_types_and_pastes_the_transpose():
    screen = act(
        page(**TWO_TOKENS, notation="columns"), do="paste_cells", table="q", row=0, column=0, text="u\tv\n1\t2\n3\t4"
    )
    screen = act(screen, do="edit_cell", table="k", row=0, column=1, text="x")
    assert (screen.link["hand_tokens"], screen.link["hand_q"], screen.link["hand_k"]) == ("u,v", "1,3;2,4", "1,1;x,1")
    assert screen["by_hand"]["problem"] == 'K[0, v]: "x" is not a number.'
    assert screen["by_hand"]["tables"]["k"]["wrong"] == [[0, 1]]


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ({"do": "paste_cells", "table": "x", "row": 0, "column": 0, "text": "1 2 3\n" * 7}, "2 to 6 tokens"),
        ({"do": "paste_cells", "table": "x", "row": 0, "column": 0, "text": "1 2 3\n" * 70}, "2 to 6 tokens"),
        ({"do": "paste_cells", "table": "wq", "row": 2, "column": 1, "text": "1 2 3 4 5 6 7 8"}, "8 features"),
        ({"do": "paste_cells", "table": "x", "row": 0, "column": 0, "text": "1 " * 50_000}, "limit is 20,000"),
        ({"do": "paste_cells", "table": "x", "row": 0, "column": 0, "text": str(torch.ones(2, 2, 3))}, "three axes"),
        ({"do": "enter", "to": "hand_tokens_count", "value": "1"}, "from 2 to 6"),
        ({"do": "enter", "to": "hand_d_k_count", "value": ""}, "from 1 to 8"),
    ],
    ids=range(7),
)
def test_what_is_too_large_is_refused_and_nothing_changes(action, cause):
    screen = page(action)
    assert cause in screen["by_hand"]["problem"]
    assert screen["by_hand"] | {"problem": ""} == page()["by_hand"]


def test_sizes_names_and_the_largest_numbers():
    screen = page(
        {"do": "enter", "to": "hand_tokens_count", "value": "6"},
        {"do": "rename_token", "token": 0, "text": "it"},
        {"do": "rename_token", "token": 4, "text": "a,b;%"},
    )
    assert screen.then()["by_hand"]["bands"][0]["lines"]["tokens"] == ["it₀", "it₁", "was", "tired", "a,b;%", "5"]
    assert "the limit is 12" in act(screen, do="rename_token", token=2, text="x" * 13)["by_hand"]["problem"]
    huge = page(**{f"hand_{name}": "1000000,-999999;3,1e6" for name in ("x", "wq", "wk", "wv")})
    assert all(each.isfinite().all() for each in matrices(huge).values())


def test_no_link_and_no_action_breaks_it():
    draw = random.Random(0)
    usual = act(
        act(page(hand_second="on"), do="rename_token", token=0, text="u").then(hand_from="qkv"),
        do="rename_token",
        token=0,
        text="v",
    )
    names = sorted({"hand_queries", *(name for name in usual.link if name.startswith("hand_"))})
    assert set(usual.link) - set(names) <= {*FIELDS, "lang", "v", "_text", "_model"}
    values = ["", " ", "on", "x", "qkv", "-1", "nan", "9" * 5000, "1,,x", "0,0,99", "1;2;3", "1,2;3", ";" * 40, "%ff"]
    values += ["output", "masked", "q", "1,2;3,4", "," * 40, "1e-320,0;0,1", "0,1,3,3"]
    for _ in range(100):
        link = {name: draw.choice(values) for name in draw.sample([*names, "hand_mask", "hand_root"], 3)}
        link["notation"] = draw.choice(["rows", "columns"])
        target = draw.choice(["x", "q", "wo", "wv1", "self_attention.output", "self_attention.k", ""])
        cell = {"table": target, "row": draw.randint(-1, 4), "column": draw.randint(-1, 4)}
        actions = [
            cell | {"do": "edit_cell", "text": draw.choice(values)},
            cell | {"do": "paste_cells", "text": draw.choice(values)},
            {"do": "fit_tables"},
        ]
        actions += [
            {"do": "pick_cell", "name": target, "index": [draw.randint(-9, 9)] * draw.randrange(6)},
            {"do": "rename_token", "token": 9, "text": ""},
        ]
        screen = page(draw.choice(actions), **draw.choice([{}, usual.link]) | link)
        assert screen["by_hand"]["bands"] or screen["by_hand"]["problem"], link
        assert screen.then()["by_hand"]["tables"] == screen["by_hand"]["tables"], link
