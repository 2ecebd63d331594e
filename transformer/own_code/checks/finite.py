"""If the output holds NaN, follow it back to the first step that made one."""

from collections.abc import Iterator
from math import inf

import torch

from transformer.own_code.checks.subject import Subject
from transformer.own_code.checks.tables import table
from transformer.own_code.checks.trial import Trial
from transformer.own_code.findings import CannotCheck, Finding, Table, Words
from transformer.own_code.recording.graph import Node
from transformer.own_code.recording.places import Place


def not_finite(subject: Subject) -> Iterator[Finding]:
    first = subject.first
    if not first.outputs:
        raise CannotCheck("no_output")
    # −∞ in an output is often meant, as for a word that may not be chosen.
    output = next((each for each in first.outputs if not (each < inf).all()), None)
    if output is None:
        return
    given = [(first.graph.node(tensor), name, tensor) for tensor, name in subject.held.items()]
    given += [(first.inputs[path], subject.call.name_of(path), tensor) for path, tensor in subject.tensors.items()]
    for node, _, tensor in given:
        first.look_for_spoiled(node, tensor)
    first.look_for_spoiled(first.graph.node(output), output)
    names = {node: name for node, name, _ in given if not node.name}
    origin = origin_of(first.graph.node(output), first)
    evidence = [Words("not_finite_output", count=int((~(output < inf)).sum()), total=output.numel())]
    if origin in names:
        user = next((step.place for step in first.steps if origin in step.parents and step.place), Place())
        yield Finding(
            "not_finite", *user, [*evidence, Words("not_finite_given", name=names[origin])], cells(first, origin)
        )
        return

    place = origin.place or Place()
    evidence.append(Words("not_finite_first", step=origin.name))
    for attention in first.seen.attention:
        blind = (attention.scores == -inf).all(-1)
        if attention.name == place.path and blind.any():
            sentence, head, query = blind.nonzero()[0].tolist()
            evidence.append(Words("all_keys_hidden", sentence=sentence, query=query))
            caption = Words("table_scores", sentence=sentence, head=head)
            picture = table(caption, attention.scores[sentence, head], blind[sentence, head, :, None], "query", "key")
            break
    else:
        picture = cells(first, origin)
    yield Finding("not_finite", *place, evidence, picture)


def origin_of(node: Node, first: Trial) -> Node:
    """Only NaN that reaches the output counts: some code makes it and then clears it."""
    order = {step: index for index, step in enumerate(first.steps)}
    spoiled = [node]
    for step in spoiled:  # the list grows as we go
        spoiled += [parent for parent in step.parents if parent in first.spoiled and parent not in spoiled]
    return min(spoiled, key=lambda step: order.get(step, -1))


def cells(first: Trial, origin: Node) -> Table:
    """The first matrix of the step that has such a cell."""
    spoiled = torch.atleast_2d(first.spoiled[origin].cpu())
    matrices = spoiled.reshape(-1, *spoiled.shape[-2:])
    matrix = matrices[matrices.flatten(1).any(1)][0]
    return table(Words("table_not_finite"), matrix, matrix, "row", "column")
