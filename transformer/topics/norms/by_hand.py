"""BatchNorm and LayerNorm on sentences of numbers that the visitor edits."""

from transformer.analysis import table as tables
from transformer.errors import InputError
from transformer.topics.norms import switches
from transformer.topics.norms.by_hand_math import Result, Settings, results, updates
from transformer.topics.norms.distributions import distributions
from transformer.topics.norms.inputs import NormInputs, read_inputs, sentences_text, write_inputs
from transformer.topics.norms.protocol import CodeListing
from transformer.topics.norms.pytorch_lines import listing
from transformer.topics.norms.sheets import TITLES, Cell, sheets
from transformer.topics.norms.sheets_math import PRESETS, Sentences
from transformer.ui import blocks, cell_explanation, controls, naming
from transformer.ui.blocks import Block, Blocks
from transformer.ui.cell_explanation import Line
from transformer.ui.context import PageContext

EPSILONS = (1e-8, 1e-5, 1e-3, 0.1, 1.0)
MOST_PROBLEMS_SHOWN = 4


def by_hand(context: PageContext, opens_simply: bool = False) -> Blocks:
    """The course `opens_simply`: on a smaller table, with the switches, the code and the chart behind a click."""
    say, params = context.say, context.params
    inputs, problems = edited(context, PRESETS["small" if opens_simply else "sentences"])
    tools, settings = table_tools(context)
    settings = switches.read(params, settings, inputs)
    write_inputs(inputs, params)
    table = inputs.table
    row, feature = params.cell("cell", tables.shape(table.rows), (1, 1) if len(table.sheets) > 1 else ())
    cell = (row, feature)

    yield blocks.text(say("norms.by_hand_text"))
    if table.problems():
        yield sheets(table, {}, {}, cell, problems)
        yield tools
        return
    found = results(table, settings)
    before = results(inputs.before, settings) if inputs.before else {}
    yield sheets(table, found, before, cell, problems)
    yield from (blocks.text(note, "notice") for note in notes(context, table, found))

    chosen = found.get(params.choice("norm", list(TITLES)), found["layer"])
    working = cell_explanation.working(context, arithmetic(context, table, chosen, settings, cell))
    if opens_simply:
        shows_all, more = controls.checkbox(params, "more", say("norms.more"), switches.any_on(settings))
        if not shows_all:
            yield from (working, more)
            return
    under = switches.shown(context, table, settings, found, cell)
    yield blocks.group(blocks.columns(tools, *(blocks.group(*under[kind]) for kind in found)), key="norm-switches")
    yield working
    yield more if opens_simply else None
    code = listing(table, settings, say)
    titles = {"input": say("norms.code_input")} | {kind: say("norms.code_of", norm=TITLES[kind]) for kind in found}
    yield blocks.columns(*(CodeListing(f"code-{name}", title, code[name]) for name, title in titles.items()))
    yield distributions(context, table, found)


def edited(context: PageContext, usual: Sentences) -> tuple[NormInputs, list[str]]:
    """The inputs after the visitor's actions, and what is wrong with either."""
    inputs, errors = read_inputs(context.params, usual), []
    for action in context.actions_to("norms"):
        try:
            inputs.act(action)
        except InputError as error:
            errors.append(error)
    if context.actions_to("norms") and "cell" in context.params:  # the table may have shrunk, which is no mistake
        sizes = zip(context.params.numbers("cell"), tables.shape(inputs.table.rows), strict=False)
        context.params.write(cell=[min(at or 0, size - 1) for at, size in sizes])
    errors += list(inputs.table.problems().values())[:MOST_PROBLEMS_SHOWN]
    return inputs, [each.message(context.language) for each in errors]


def table_tools(context: PageContext) -> tuple[Block, Settings]:
    say, params = context.say, context.params
    afresh = dict.fromkeys(("table_before", "trained_on", "cell"))
    presets = [
        blocks.button(say(f"norms.preset_{name}"), {"table": sentences_text(table)} | afresh)
        for name, table in PRESETS.items()
    ]
    eps = controls.slider(params, "eps", "ε", EPSILONS, 1e-5)
    gamma = controls.slider(params, "gamma", "γ", controls.tenths(-3, 3), 1.0)
    beta = controls.slider(params, "beta", "β", controls.tenths(-3, 3), 0.0)
    settings = Settings(eps.value, gamma.value, beta.value)
    tools = blocks.row(
        blocks.popover("presets", say("norms.presets"), *presets, menu=True),
        blocks.popover("settings", "ε, γ, β", eps.block, gamma.block, beta.block, marked=settings != Settings()),
    )
    return tools, settings


def arithmetic(context: PageContext, table: Sentences, result: Result, settings: Settings, cell: Cell) -> list[Line]:
    *steps, output = result.steps
    lines = [Line(naming.symbol(result.trace.address(step)), result.explain(step, *cell)) for step in steps]
    if settings.inference_after and result.kind == "batch":
        lines[:2] = map(Line, ("μ", "σ²"), updates(result, settings, cell[1])[-1])
    index = [*table.place(cell[0]), cell[1]] if len(table.sheets) > 1 else list(cell)
    return [*lines, Line(f"{TITLES[result.kind]} Y{index}", result.explain(output, *cell))]


def notes(context: PageContext, table: Sentences, found: dict[str, Result]) -> list[str]:
    """Why some outputs are only β."""
    columns, rows = (found[kind].without_spread for kind in ("batch", "layer"))
    said = []
    if columns and len(table.rows) == 1:
        said.append(context.say("norms.batch_of_one"))
    elif columns:
        said.append(context.say("norms.constant_column", number=columns[0]))
    if rows and found["layer"].span == "token":
        said.append(context.say("norms.constant_row", row=switches.row_name(context, table, rows[0])))
    return said
