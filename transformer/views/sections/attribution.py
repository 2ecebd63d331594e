"""Why this word? Each input token's share in it, beside what attention suggests."""

from collections.abc import Iterator

import torch

from transformer.errors import InputError
from transformer.labs.bounds import Slots, require_short
from transformer.running import attribution as method
from transformer.running.model import Model
from transformer.trace.address import attention_step
from transformer.trace.arithmetic import Constant, products, total
from transformer.trace.trace import Trace
from transformer.views import blocks, working
from transformer.views.blocks import Block
from transformer.views.digits import isolated
from transformer.views.naming import distinct
from transformer.views.page import see_in_walkthrough
from transformer.views.sections.outputs import output_picker
from transformer.views.visit import Visit

MAX_WORK = 6_000_000_000  # parameters × tokens
SLOTS = Slots(2)


def path_to(trace: Trace, model: Model, position: int) -> method.Path:
    if (count := len(trace.source_ids) + len(trace.target_ids)) > MAX_WORK // model.size:
        raise InputError("experiment_too_long", count=count, limit=MAX_WORK // model.size)
    with SLOTS.held():
        return method.integrate(model.network, trace, [position])


def attribution(visit: Visit) -> Iterator[Block]:
    model, trace, say = visit.model, visit.trace, visit.say
    model.require_backward()
    require_short(trace)
    position, picker = output_picker(visit, "explained")
    yield picker
    path, token = visit.once_a_run(path_to, model, position), method.explained_tokens(trace)[position]
    labels = distinct(trace.source_tokens or trace.target_tokens[: position + 1])
    parts = path.parts[0, : len(labels)].nan_to_num()
    shares = (parts / parts.abs().sum()).nan_to_num()
    kind, layers = list(trace.attention_layers().items())[-1]
    steps = [attention_step(kind, layer) for layer in range(layers)]
    looked = torch.cat([trace[step][0, :, position, : len(labels)] for step in steps]).mean(dim=0).nan_to_num()

    most, watched = int(shares.argmax()), int(looked.argmax())
    apart = int((shares - looked).abs().argmax())
    named = {
        "word": model.vocabulary.outputs.label(token, trace.target_ids[: position + 1]),
        "most": labels[most],
        "watched": labels[watched],
        "apart": labels[apart],
    }
    named = {name: isolated(label) for name, label in named.items()}
    verdict = say("meaning.they_agree" if most == watched else "meaning.they_differ", **named)
    yield blocks.text(
        f"{verdict} {say('meaning.widest_gap', share=shares[apart], weight=looked[apart], **named)}", "notice"
    )

    picked = {tag: working.picked_bar(visit, tag, len(labels)) for tag in ("share", "looked")}
    charts = [
        blocks.bars(
            f"{tag}-bars",
            say(f"meaning.{tag}_title", **named),
            [say(f"meaning.{tag}_unit")],
            [
                {"label": label, "values": [values[at].item()]} | working.bar(tag, at, picked[tag])
                for at, label in enumerate(labels)
            ],
            pickable=True,
            limit=max(shares.max().item(), looked.max().item()) or 1,
            signed=tag == "share",
        )
        for tag, values in (("share", shares), ("looked", looked))
    ]
    rise = trace["logits"][0, position].log_softmax(dim=-1)[token] - path.at_start[0]
    words = blocks.group(
        blocks.text(say("meaning.attribution_text")),
        blocks.text(say("meaning.attribution_aside", points=method.POINTS, total=parts.sum(), rise=rise), "aside"),
        see_in_walkthrough(visit, steps[-1], cell=(0, 0, position, watched)),
    )
    yield blocks.columns(*charts, words)

    lines = []
    if (at := picked["share"]) is not None:
        part = total(products(*(map(Constant, each.tolist()) for each in (path.distance[at], path.slopes[0, at]))))
        share = Constant(part.value) / total(map(Constant, parts.abs().tolist()))
        lines = [working.Line(f"IG[{isolated(labels[at])}]", part), working.Line(say("meaning.share"), share)]
    if (at := picked["looked"]) is not None:
        weights = [
            working.operand(trace, step, (0, head, position, at))
            for step in steps
            for head in range(trace[step].shape[1])
        ]
        lines = [working.Line(f"Â[{isolated(labels[at])}]", total(weights) / len(weights), visit.run)]
    yield working.working(visit, lines)
