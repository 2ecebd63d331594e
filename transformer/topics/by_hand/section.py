"""Attention on numbers that the visitor types, with every step in digits."""

from copy import deepcopy

from transformer.analysis import table as tables
from transformer.analysis.attention import step
from transformer.errors import InputError
from transformer.topics.by_hand import presets
from transformer.topics.by_hand.inputs import RANGES, SLOTS, AttentionInputs
from transformer.topics.by_hand.params import input_values, preset_values, read_inputs
from transformer.topics.by_hand.protocol import ByHand, FitTables
from transformer.topics.by_hand.steps import FORMULAS, Pick, Steps, shown_roles, typed_tables
from transformer.trace.trace import Trace
from transformer.ui import blocks, controls
from transformer.ui.blocks import Block, Blocks
from transformer.ui.context import PageContext
from transformer.ui.protocol import Action, EditCell, Enter, PasteCells, PickCell, RenameToken
from transformer.ui.url_state import UrlState, whole_number

KEY = "by_hand"
SIZES = {f"hand_{size}_count": size for size in ("tokens", "queries", "d_model", "d_k", "d_v")}  # by the key of its box
MOST_PROBLEMS_SHOWN = 4


def attention_by_hand(context: PageContext) -> Blocks:
    say, params = context.say, context.params
    start = controls.tabs(
        params, "hand_from", say("by_hand.start"), {each: say(f"by_hand.from_{each}") for each in SLOTS}
    )
    scaled = controls.checkbox(params, "hand_root", say("by_hand.root"), default=True)
    causal = controls.checkbox(params, "hand_mask", say("by_hand.mask"))
    second = controls.checkbox(params, "hand_second", say("by_hand.second_head"))
    notations = {each: say(f"by_hand.in_{each}") for each in ("rows", "columns")}
    notation = controls.tabs(params, "notation", say("by_hand.notation"), notations)

    inputs = read_inputs(params, start.value, 1 + second.value, notation.value == "columns")
    refusals = apply_actions(context, inputs)
    preset_buttons = [
        blocks.button(say(f"by_hand.preset_{name}"), preset_values(each) | {"hand_step": None, "hand_cell": None})
        for name, each in presets.PRESETS.items()
    ]
    yield blocks.row(
        blocks.popover("hand_presets", say("norms.presets"), *preset_buttons, menu=True),
        size_boxes(context, inputs),
        *(each.block for each in (start, scaled, causal, second, notation)),
    )

    problems = inputs.problems()
    messages = [each.message(context.language) for each in refusals + problems[:MOST_PROBLEMS_SHOWN]]
    preset = preset_of(inputs)
    note = say(f"by_hand.about_{preset}") + say("by_hand.about_first_head") * (inputs.heads == 2 and preset != "own")
    remedy = say("by_hand.fill") if inputs.misfits() else ""
    shown = ByHand(KEY, typed_tables(context, inputs), note, "\n".join(messages), remedy)
    if not problems:
        trace, roles = inputs.run(scaled.value, causal.value), shown_roles(inputs, scaled.value, causal.value)
        steps = Steps(context, inputs, trace, roles, read_pick(context, trace, roles))
        shown.bands, shown.arithmetic, shown.explanation = steps.bands(), steps.arithmetic(), steps.explanation()
    yield shown
    yield blocks.text(say("by_hand.hint") + say("by_hand.stored_transposed") * (inputs.start == "x"), "aside")


def apply_actions(context: PageContext, inputs: AttentionInputs) -> list[InputError]:
    """Gives the reasons for those that it refused. After a change, the link holds every table."""
    before, refusals = deepcopy(inputs), []
    for action in context.actions:
        try:
            act(context, inputs, action)
        except InputError as error:
            refusals.append(error)
    if inputs != before:
        context.params.write(**input_values(inputs))
    return refusals


def act(context: PageContext, inputs: AttentionInputs, action: Action) -> None:
    if isinstance(action, Enter) and action.to in SIZES:
        size, wanted = SIZES[action.to], whole_number(action.value)
        low, high = RANGES[size]
        if wanted is None or not low <= wanted <= high:
            raise InputError("size_range", size=context.say(f"by_hand.size_{size}"), low=low, high=high)
        inputs.resize(size, wanted)
    if action.to != KEY:
        return
    match action:
        case EditCell(row, column, text, name) | PasteCells(row, column, text, name) if name in inputs.slots:
            cell, write = inputs.as_seen(row, column), inputs.edit if isinstance(action, EditCell) else inputs.paste
            if tables.holds(inputs.texts[name], *cell):
                write(name, *cell, text)
        case RenameToken(position, text, name):
            size = "queries" if name == "q" else "tokens"
            if 0 <= position < inputs.sizes[size]:
                inputs.rename(size, position, text)
        case FitTables():
            inputs.fill()


def read_pick(context: PageContext, trace: Trace, roles: list[str]) -> Pick:
    """An edit or a switch may take the picked cell away. The nearest one then takes its place, with no note."""
    wanted = UrlState({"cell": context.params.get("hand_cell", "0,0,1,0")})
    role = context.params.choice("hand_step", list(FORMULAS), "weights")
    for action in context.actions_to(KEY):
        for each in roles:
            if isinstance(action, PickCell) and action.name == step(each):
                role = each
                wanted.write(cell=action.index)
    if role not in roles:
        role = "weights"
        wanted.write(cell=[0, 0, *wanted.cell("cell", [9] * len(wanted.numbers("cell")))[-2:-1]])
    pick = Pick(role, wanted.cell("cell", trace[step(role)].shape))
    context.params.write(hand_step=pick.role, hand_cell=pick.cell)
    return pick


def size_boxes(context: PageContext, inputs: AttentionInputs) -> Block:
    boxes = [
        controls.number(
            UrlState(), key, context.say(f"by_hand.size_{size}"), *RANGES[size], inputs.sizes[size], acts=True
        )
        for key, size in SIZES.items()
        if any(size in (slot.rows, slot.columns) for slot in inputs.slots.values())
    ]
    aside = blocks.text(context.say("by_hand.sizes_text"), "aside")
    return blocks.popover("hand_sizes", context.say("by_hand.sizes"), *(box.block for box in boxes), aside)


def preset_of(inputs: AttentionInputs) -> str:
    """What is said of a preset is true only while its names and numbers stand."""
    for name, preset in presets.PRESETS.items():
        texts = preset.texts if inputs.start == "x" else presets.products(preset)
        if inputs.labels() == preset.names and all(inputs.texts[table] == each for table, each in texts.items()):
            return name
    return "own"
