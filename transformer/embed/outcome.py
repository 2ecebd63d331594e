"""Under the bar: what the model wrote, where it was unsure, and how this run differs from a plain one."""

from collections.abc import Iterator

from transformer.checkpoints.loading import TWINS
from transformer.running.model import Model
from transformer.running.run import Run
from transformer.text.labels import with_visible_spaces
from transformer.trace.trace import Trace
from transformer.ui import blocks, controls
from transformer.ui.blocks import Block
from transformer.ui.caveats import has_learned
from transformer.ui.context import PageContext
from transformer.ui.examples import example_of
from transformer.ui.naming import NEXT_WORD
from transformer.ui.page import model_output
from transformer.ui.protocol import Output, OutputPiece
from transformer.ui.run_params import run_values
from transformer.ui.task_output import task_output
from transformer.ui.url_state import UrlState

UNSURE = 0.5  # below this, the model gave the other tokens together more than the one that was written
MOST_NAMED = 12


def outcome(context: PageContext) -> Iterator[Block | None]:
    model, trace, say = context.model, context.trace, context.say
    transcript, remarks = trace.transcript, " ".join(_remarks(context))
    if "logits" not in trace:
        yield blocks.output("", "", f"{say('shell.encoder_only')} {remarks}".strip())
    elif model.config.classes:
        yield task_output(context, remarks)
    elif not trace.target_ids:
        mask = model.vocabulary.special.get(model.vocabulary.mask or -1, "")
        label = f"{mask} =" if trace.output else ""
        hint = say("shell.type_mask", mask=mask) if mask and not trace.output else ""
        yield blocks.output(label, trace.output, f"{hint} {remarks}".strip())
    elif transcript.forced:
        label = say("outcome.reference" if _is_reference(context.run) else "shell.own_translation")
        yield blocks.output(label, trace.output, remarks)
    else:
        label = "translation" if model.family == "glass" else "output" if trace.source_ids else "continuation"
        shown = model_output(
            context, say(f"shell.{label if has_learned(context) else 'output'}"), trace.output, remarks
        )
        if model.trained and trace.output:
            pieces = [_explained(context, piece) for piece in context.once_a_run(with_probabilities, model)]
            doubt = say("shell.unsure_remark", limit=UNSURE) if any(piece.hint for piece in pieces) else ""
            shown = Output(shown.label, pieces, f"{doubt} {remarks}".strip())
        yield shown
    yield _unknown(context)
    yield _ways_to_read(context)


def with_probabilities(trace: Trace, model: Model) -> list[tuple[str, int, float]]:
    """The output cut at its tokens: text, decoder position, probability. A split character takes its least likely."""
    first = trace.transcript.given - 1
    written = trace.transcript.following.ids[first : len(trace.target_ids) - 1]
    chances = trace["probabilities"][0, range(first, first + len(written)), written].tolist()
    pieces, start, waiting = [], 0, list[tuple[float, int]]()
    for count, chance in enumerate(chances, 1):
        waiting.append((chance, first + count - 1))
        end = len(model.spell(written[:count]))
        if end > start:
            least, position = min(waiting)
            pieces.append((trace.output[start:end], position, least))
            start, waiting = end, []
    return pieces


def _explained(context: PageContext, piece: tuple[str, int, float]) -> OutputPiece:
    text, position, chance = piece
    if chance >= UNSURE:
        return OutputPiece(text)
    place = blocks.as_values({"step": NEXT_WORD, "written": position})
    return OutputPiece(text, context.say("shell.unsure_hint", chance=chance), "walkthrough", place)


def _is_reference(run: Run) -> bool:
    """Some links feed the decoder an example's reference, which the visitor never typed."""
    example = example_of(run.text)
    return example is not None and run.target == example.reference


def _remarks(context: PageContext) -> Iterator[str]:
    run, model, trace, say = context.run, context.model, context.trace, context.say
    transcript, example = trace.transcript, example_of(run.text)
    if not model.trained:
        yield say("outcome.taught_untrained" if run.gradient_steps else "shell.untrained_remark", model=model.name)
    elif transcript.forced:
        yield say("outcome.reference_remark" if _is_reference(run) else "shell.forced_remark")
    elif model.name in TWINS.values() and run.snapshot is None and not run.gradient_steps:
        if example and example.fails and run == run.plain():  # only its greedy output is known to be wrong
            yield say("shell.failing_remark", reference=example.reference)
        else:
            yield say("shell.small_remark")
    if model.trained and "logits" in trace and trace.target_ids and not transcript.forced and not transcript.finished:
        yield say("shell.unfinished_remark", count=len(trace.target_ids) - transcript.given)
    if model.vocabulary.unknown in trace.source_ids + trace.target_ids:
        yield say("shell.unknown_remark")
    if model.unused_parts:
        yield say("shell.unused_remark", parts=", ".join(model.unused_parts))


def _unknown(context: PageContext) -> Block | None:
    """Our own vocabularies spell such characters in bytes, which the model has hardly seen."""
    if context.model.family != "glass" or not context.model.trained:
        return None
    unknown = context.model.vocabulary.lacks(context.run.text)
    if not unknown:
        return None
    is_taught = any(character in lesson.text for lesson in context.run.gradient_steps for character in unknown)
    hint = context.say("outcome.taught_unknown" if is_taught else "shell.unknown_hint")
    pieces = [OutputPiece(with_visible_spaces(character), hint) for character in unknown[:MOST_NAMED]]
    more = "… " * (len(unknown) > MOST_NAMED)
    return Output(context.say("shell.unknown_label"), pieces, more + hint, key="unknown")


def _ways_to_read(context: PageContext) -> Block | None:
    """Each option is offered where it would change something."""
    say, run, vocabulary = context.say, context.run, context.model.vocabulary
    params, typed = UrlState(run_values(run)), vocabulary.controls_in(f"{run.text} {run.target or ''}")
    options = [
        controls.checkbox(params, "chat", say("shell.chat")).block if vocabulary.template else None,
        blocks.text(say("shell.typed_control", token=typed[0]), "notice") if typed else None,
        controls.checkbox(params, "controls", say("shell.controls")).block
        if typed or run.reading.control_tokens
        else None,
    ]
    return blocks.row(*options, key="reading") if any(options) else None
