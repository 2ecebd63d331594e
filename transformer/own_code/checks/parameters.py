"""Does the optimizer see every parameter, and does the pass use each of them once?"""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

import torch
from torch import Tensor, nn

from transformer.own_code.checks.outputs import has_routing
from transformer.own_code.checks.subject import Subject
from transformer.own_code.checks.tables import table
from transformer.own_code.checks.trial import Setup
from transformer.own_code.findings import CannotCheck, Finding, Table, Words
from transformer.own_code.recording.graph import ancestors
from transformer.own_code.recording.operations import CONVOLUTIONS, FUSED_NORMS, LINEARS, PRODUCTS
from transformer.own_code.recording.places import Place

APPLYING = LINEARS | PRODUCTS | CONVOLUTIONS | FUSED_NORMS | {"t", "T", "mT", "transpose", "mul"}


def common_path(names: list[str]) -> str:
    """The innermost module that holds all these parameters."""
    levels = zip(*(name.split(".")[:-1] for name in names), strict=False)
    return ".".join(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))


def listed(names: list[str]) -> str:
    return ", ".join(names[:3]) + ", …" * (len(names) > 3)


def counts(caption: str, measure: str, values: dict[str, int]) -> Table:
    column = torch.tensor([*values.values()])[:, None]
    return table(Words(caption), column, torch.tensor(True), "parameter", "measure", [*values], [Words(measure)])


def unregistered_parameters(subject: Subject) -> Iterator[Finding]:
    """Any tensor that asks for a gradient and reaches the output, but is not among `module.parameters()`."""
    first = subject.first
    registered = {each for each in subject.module.parameters() if each in subject.held}
    reached = set(ancestors(*(first.graph.node(output) for output in first.outputs)))
    lost = {
        node: tensor for node, tensor in first.trainable.items() if node in reached and not trains(tensor, registered)
    }
    users = {parent: step.place for step in reversed(first.steps) for parent in step.parents if parent in lost}

    held = {node: subject.held[tensor] for node, tensor in lost.items() if tensor in subject.held}
    if held:
        sizes, node = {name: node.shape.numel() for node, name in held.items()}, next(iter(held))
        seen = sum(each.numel() for each in registered)
        evidence = Words("unregistered", names=listed([*sizes]), count=sum(sizes.values()), seen=seen)
        place = users.get(node) or Place()
        picture = counts("table_unregistered", "numbers", sizes)
        yield Finding(
            "unregistered_parameters", holder_of(held[node], subject), place.file, place.line, [evidence], picture
        )
    if made := [node for node in lost if node not in held]:
        sizes = {f"{index}: {list(node.shape)}": node.shape.numel() for index, node in enumerate(made)}
        evidence, picture = Words("not_held", count=sum(sizes.values())), counts("table_unregistered", "numbers", sizes)
        yield Finding("unregistered_parameters", *(users.get(made[0]) or Place()), [evidence], picture)


def trains(tensor: Tensor, registered: set[nn.Parameter]) -> bool:
    """Whether it is a registered parameter, or was computed from one in an earlier pass, as a cache is."""
    steps = [tensor.grad_fn] if tensor.grad_fn else []
    visited = set(steps)
    for step in steps:  # the list grows as we go
        if getattr(step, "variable", None) in registered:
            return True
        earlier = {each for each, _ in step.next_functions if each} - visited
        visited |= earlier
        steps += earlier
    return tensor in registered


def holder_of(name: str, subject: Subject) -> str:
    """The plain attribute, such as a list, behind which PyTorch stops looking."""
    registered, parts = dict(subject.module.named_modules()), name.split(".")
    paths = [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
    return next((path for path in paths if path not in registered), name)


def shared_layers(subject: Subject) -> Iterator[Finding]:
    """Weights that one pass applies twice. A table that both embeds and scores words is usual, and is left out."""
    first = subject.first
    tables = {parent for step in first.steps if step.name in ("embedding", "getitem") for parent in step.parents}
    uses = Counter(parent for step in first.steps if step.name in APPLYING for parent in set(step.parents))
    shared = {
        subject.held[tensor]: uses[node]
        for node, tensor in first.trainable.items()
        if uses[node] > 1 and node not in tables and tensor in subject.held and tensor.numel() > 1
    }
    if shared:
        name = next(iter(shared))
        evidence = Words("applied_again", name=name, times=shared[name], count=len(shared))
        picture = counts("table_shared", "uses", shared)
        yield Finding("shared_layers", common_path([*shared]), None, None, [evidence], picture)


def unused_parameters(subject: Subject) -> Iterator[Finding]:
    """Those that get no gradient from any output. An expert that these few tokens did not choose is not one."""
    parameters: dict[str, Tensor] = {
        name: each for name, each in subject.module.named_parameters() if each.requires_grad and each in subject.held
    }
    if not parameters:
        raise CannotCheck("no_parameters")
    trial = subject.run(setup=Setup(output_only=True), as_given=True, gradients=True)
    if not trial.outputs:
        raise CannotCheck("no_output")
    with torch.enable_grad():
        totals = [output.sum() for output in trial.outputs if output.requires_grad]
    if not totals:
        raise CannotCheck("no_gradients")
    gradients = torch.autograd.grad(totals, [*parameters.values()], allow_unused=True)
    is_routed = has_routing(subject.first)
    unused = {
        name: parameter.numel()
        for (name, parameter), gradient in zip(parameters.items(), gradients, strict=True)
        if gradient is None and not (is_routed and "expert" in name)
    }
    if unused:
        evidence = Words("no_gradient", names=listed([*unused]), count=sum(unused.values()))
        picture = counts("table_unused", "numbers", unused)
        yield Finding("unused_parameters", common_path([*unused]), None, None, [evidence], picture)
