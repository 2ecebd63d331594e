"""Attention on numbers that the visitor types, with every step in digits."""

from copy import deepcopy

from transformer.errors import InputError
from transformer.labs import attention_presets as presets
from transformer.labs import table as tables
from transformer.labs.attention_by_hand import step
from transformer.labs.attention_desk import RANGES, SLOTS, Desk
from transformer.trace.trace import Trace
from transformer.views import blocks, controls
from transformer.views.blocks import Block, Blocks
from transformer.views.by_hand import FORMULAS, Pick, Steps, shown_roles, typed_tables
from transformer.views.desk_link import desk_values, preset_values, read_desk
from transformer.views.link import Link, whole_number
from transformer.views.panel import Payload
from transformer.views.visit import Visit

KEY = "by_hand"
SIZES = {f"hand_{size}_count": size for size in ("tokens", "queries", "d_model", "d_k", "d_v")}  # by the key of its box
MOST_PROBLEMS_SHOWN = 4


def attention_by_hand(visit: Visit) -> Blocks:
    say, place = visit.say, visit.place
    start = controls.tabs(
        place, "hand_from", say("by_hand.start"), {each: say(f"by_hand.from_{each}") for each in SLOTS}
    )
    scaled = controls.checkbox(place, "hand_root", say("by_hand.root"), default=True)
    causal = controls.checkbox(place, "hand_mask", say("by_hand.mask"))
    second = controls.checkbox(place, "hand_second", say("by_hand.second_head"))
    notations = {each: say(f"by_hand.in_{each}") for each in ("rows", "columns")}
    notation = controls.tabs(place, "notation", say("by_hand.notation"), notations)

    desk = read_desk(place, start.value, 1 + second.value, notation.value == "columns")
    refusals = apply_actions(visit, desk)
    preset_buttons = [
        blocks.button(say(f"by_hand.preset_{name}"), preset_values(each) | {"hand_step": None, "hand_cell": None})
        for name, each in presets.PRESETS.items()
    ]
    yield blocks.row(
        blocks.popover("hand_presets", say("norms.presets"), *preset_buttons, menu=True),
        size_boxes(visit, desk),
        *(each.block for each in (start, scaled, causal, second, notation)),
    )

    problems = desk.problems()
    messages = [each.message(visit.language) for each in refusals + problems[:MOST_PROBLEMS_SHOWN]]
    preset = preset_of(desk)
    note = say(f"by_hand.about_{preset}") + say("by_hand.about_first_head") * (desk.heads == 2 and preset != "own")
    shown = blocks.view(KEY, KEY, tables=typed_tables(visit, desk), note=note)
    shown |= {"problem": "\n".join(messages), "remedy": say("by_hand.fill") if desk.misfits() else ""}
    if not problems:
        trace, roles = desk.run(scaled.value, causal.value), shown_roles(desk, scaled.value, causal.value)
        shown |= Steps(visit, desk, trace, roles, read_pick(visit, trace, roles)).payload()
    yield shown
    yield blocks.text(say("by_hand.hint") + say("by_hand.stored_transposed") * (desk.start == "x"), "aside")


def apply_actions(visit: Visit, desk: Desk) -> list[InputError]:
    """Gives the reasons for those that it refused. After a change, the link holds every table."""
    before, refusals = deepcopy(desk), []
    for action in visit.actions:
        try:
            act(visit, desk, action)
        except InputError as error:
            refusals.append(error)
    if desk != before:
        visit.place.write(**desk_values(desk))
    return refusals


def act(visit: Visit, desk: Desk, action: Payload) -> None:
    if action.get("to") in SIZES:
        size, wanted = SIZES[action["to"]], whole_number(action.get("value", ""))
        low, high = RANGES[size]
        if wanted is None or not low <= wanted <= high:
            raise InputError("size_range", size=visit.say(f"by_hand.size_{size}"), low=low, high=high)
        desk.resize(size, wanted)
    if action.get("to") != KEY:
        return
    match action:
        case {"name": name, "row": row, "column": column} if name in desk.slots:
            cell = desk.as_seen(row, column)
            if tables.holds(desk.texts[name], *cell) and "block" in action:
                desk.paste(name, *cell, action["block"])
            elif tables.holds(desk.texts[name], *cell) and "text" in action:
                desk.edit(name, *cell, action["text"])
        case {"token": position, "text": text}:
            size = "queries" if action.get("name") == "q" else "tokens"
            if 0 <= position < desk.sizes[size]:
                desk.rename(size, position, text)
        case {"switch": "fit"}:
            desk.fill()


def read_pick(visit: Visit, trace: Trace, roles: list[str]) -> Pick:
    """An edit or a switch may take the picked cell away. The nearest one then takes its place, with no note."""
    wanted = Link({"cell": visit.place.get("hand_cell", "0,0,1,0")})
    role = visit.place.choice("hand_step", list(FORMULAS), "weights")
    for action in visit.actions_to(KEY):
        for each in roles:
            if action.get("name") == step(each) and "index" in action:
                role = each
                wanted.write(cell=action["index"])
    if role not in roles:
        role = "weights"
        wanted.write(cell=[0, 0, *wanted.cell("cell", [9] * len(wanted.numbers("cell")))[-2:-1]])
    pick = Pick(role, wanted.cell("cell", trace[step(role)].shape))
    visit.place.write(hand_step=pick.role, hand_cell=pick.cell)
    return pick


def size_boxes(visit: Visit, desk: Desk) -> Block:
    boxes = [
        controls.number(Link(), key, visit.say(f"by_hand.size_{size}"), *RANGES[size], desk.sizes[size], acts=True)
        for key, size in SIZES.items()
        if any(size in (slot.rows, slot.columns) for slot in desk.slots.values())
    ]
    aside = blocks.text(visit.say("by_hand.sizes_text"), "aside")
    return blocks.popover("hand_sizes", visit.say("by_hand.sizes"), *(box.block for box in boxes), aside)


def preset_of(desk: Desk) -> str:
    """What is said of a preset is true only while its names and numbers stand."""
    for name, preset in presets.PRESETS.items():
        texts = preset.texts if desk.start == "x" else presets.products(preset)
        if desk.labels() == preset.names and all(desk.texts[table] == each for table, each in texts.items()):
            return name
    return "own"
