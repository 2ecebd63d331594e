"""What the pages have in common: a choice of question, and links into the walkthrough."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from transformer.errors import InputError
from transformer.running.run import Run
from transformer.running.switches import WHOLE_MODEL
from transformer.trace.address import Address, Head
from transformer.ui import blocks, controls
from transformer.ui.blocks import Block, Blocks
from transformer.ui.context import PageContext
from transformer.ui.protocol import Link, Output
from transformer.ui.run_params import FIELDS, run_values

Section = Callable[[PageContext], Blocks]


@dataclass(frozen=True)
class Page:
    show: Section
    shows_any_run: bool = False  # or else it starts from the plain run: whole, and greedy
    needs_sentence: bool = True


def section(show: Section, context: PageContext, key: str = "") -> Block:
    """Its blocks, up to the problem if it meets one: so it gives its controls first."""
    shown: list[Block | None] = []
    try:
        for block in show(context):
            shown.append(block)
    except InputError as error:
        shown.append(blocks.text(error.message(context.language), "problem"))
    return blocks.group(*shown, key=key)


def in_parts(page: str, parts: Mapping[str, Section]) -> Page:
    """Shows one part at a time, under its question."""

    def show(context: PageContext) -> Iterator[Block]:
        labels = {part: context.say(f"{page}.tab_{part}") for part in parts}
        part, tabs = controls.tabs(context.params, "part", context.say("shell.part"), labels)
        context.params.write(part=part)
        yield tabs
        yield blocks.heading(context.say(f"{page}.{part}_question"))
        yield section(parts[part], context, f"{page}-{part}")

    return Page(show)


def link_to(page: str, label: str, run: Run, **place: object) -> Link:
    """It leads to exactly this run, even if the visitor has taught the model further."""
    return blocks.link(label, page, dict.fromkeys(FIELDS) | {"taught": "[]"} | run_values(run) | place)


def see_in_walkthrough(context: PageContext, step: str, run: Run | None = None, **place: object) -> Link:
    """`run` is the one on screen, if that is not the visit's own."""
    return link_to(
        "walkthrough", context.say("shell.see_in_walkthrough"), run or context.run, step=step, tour=False, **place
    )


def on_the_same_tokens(context: PageContext, off: tuple[str, ...]) -> Run:
    """The visit's run with these parts off, and the decoder held to the tokens that it has now."""
    transcript = context.trace.transcript
    if transcript.forced or not transcript.target:
        return replace(context.run, off=off)
    written = transcript.following.ids[transcript.given - 1 : None if transcript.finished else -1]
    return replace(context.run, off=off, picks=tuple(written))


def model_output(context: PageContext, label: str, output: str, remark: str = "") -> Output:
    """An untrained model's tokens are never offered as a translation."""
    shown = (
        (output or context.say("shell.nothing")) if context.model.trained else context.say("shell.not_a_translation")
    )
    return blocks.output(label, shown, remark)


def first_stack(context: PageContext) -> str:
    return "encoder" if context.model.config.encoder_layers else "decoder"


def head_label(context: PageContext, head: Head) -> str:
    return context.say(
        "shell.head_label", kind=context.say(f"shell.kind_{head.kind}"), layer=head.layer, head=head.head
    )


def stream_label(context: PageContext, step: Address) -> str:
    """A place on the way up a stack."""
    if step.layer is None:
        return context.say("meaning.at_embedding" if step.role == "embedding" else "meaning.at_input")
    return context.say(f"meaning.at_{step.sublayer}", layer=step.layer)


def switch_label(context: PageContext, switch: str) -> str:
    """A switch is named like a step: "encoder.0.feed_forward.residual"."""
    if switch in WHOLE_MODEL:
        return context.say(f"what_if.{switch}")
    address = Address.parse(f"{switch}." if switch.endswith(("norm", "feed_forward")) else switch)
    place = context.say(f"walkthrough.{address.stack}") if address.stack else context.say("what_if.output_layer")
    if address.layer is not None:
        place += f" · {stream_label(context, address)}"
    if address.role.startswith("head"):
        return f"{place} · {context.say('browser.head_number', number=address.role.removeprefix('head'))}"
    part = address.role or address.norm
    return f"{place} · {context.say(f'what_if.part_{part}')}" if part else place
