"""Tries one function on its cases, and explains the first that it gets wrong."""

from functools import partial

import torch
from torch import Tensor

from transformer.catalogue import phrase
from transformer.errors import InputError
from transformer.own_code.exercises.calling import Function, Unfinished, call, differing, outcome
from transformer.own_code.exercises.cases import CASES, Case
from transformer.own_code.exercises.feedback import Block, Feedback, Sentence, Table, Tables, number
from transformer.own_code.exercises.mistakes import MISTAKES
from transformer.own_code.exercises.reference import REFERENCE, Answer
from transformer.own_code.exercises.working import working

MOST_TABLES = 2  # of one tensor, side by side


def mark(name: str, function: Function, language: str) -> Feedback:
    say = partial(_sentence, language)
    cases = CASES[name]
    for place, case in enumerate(cases, start=1):
        answer = REFERENCE[name](*case.arguments.values())
        try:
            given = call(name, function, case.arguments.values())
        except Unfinished as error:
            goal = Tables(_inputs(case).tables + _tables(phrase("write.right", language), answer.value))
            return Feedback("unfinished", error.message(language), (say("write.goal", call=_call(name, case)), goal))
        except InputError as error:
            evidence: list[Block] = [Sentence(error.message(language))]
        else:
            evidence = _evidence(name, case, given, answer, language)
        if not evidence:
            continue

        mistake = _known_mistake(name, function, case)
        named = [Sentence(phrase(f"write_mistakes.{mistake}", language), bold=True)] if mistake else []
        title = phrase("write.not_yet", language, name=name, number=place, total=len(cases))
        blocks = say(f"write.case_{case.name}", call=_call(name, case)), _inputs(case), *evidence, *named
        return Feedback("wrong", title, blocks, mistake)

    pencil = call(name, function, cases[0].arguments.values())
    shown = Tables(_inputs(cases[0]).tables + _tables(phrase("write.yours", language), pencil))
    return Feedback("right", phrase("write.passed", language, name=name, total=len(cases)), (shown,))


def _evidence(name: str, case: Case, given: Tensor, answer: Answer, language: str) -> list[Block]:
    """Nothing, if the result is right."""
    say, right = partial(_sentence, language), answer.value
    if given.shape != right.shape:
        axes = phrase(f"write.axes_{name}", language)
        return [say("write.wrong_shape", given=list(given.shape), right=list(right.shape), axes=axes)]
    wrong = _wrong_cells(case, given, right)
    if not wrong.any():
        return [say("write.not_boolean")] if right.dtype == torch.bool and given.dtype != torch.bool else []

    cell = tuple(wrong.nonzero()[0].tolist())
    part = str(list(cell[:-2])) if cell[:-2] else ""
    compared = [
        Table(phrase(key, language) + part, tensor[cell[:-2]], cell[-2:])
        for key, tensor in (("write.yours", given), ("write.right", right))
    ]
    return [
        say("write.wrong_cell", cell=list(cell), given=number(given[cell].item()), right=number(right[cell].item())),
        Tables(compared),
        *working(answer, cell, case.arguments.get("x"), language),
    ]


def _known_mistake(name: str, function: Function, failed: Case) -> str | None:
    """One that fails this case in the very same way. If several do, the one that is most alike on the others."""

    def alike(mistake: str, case: Case) -> bool:
        given, known = (outcome(name, each, case.arguments.values()) for each in (function, MISTAKES[name][mistake]))
        if isinstance(given, str) or isinstance(known, str):
            return type(given) is type(known) and given == known
        return given.shape == known.shape and not _wrong_cells(case, given, known).any()

    fitting = [mistake for mistake in MISTAKES[name] if alike(mistake, failed)]
    return max(fitting, key=lambda mistake: sum(alike(mistake, case) for case in CASES[name]), default=None)


def _wrong_cells(case: Case, given: Tensor, right: Tensor) -> Tensor:
    wrong = differing(given, right)
    return wrong & case.counted if case.counted is not None and case.counted.shape[:-1] == wrong.shape[:-1] else wrong


def _call(name: str, case: Case) -> str:
    """Such as "split_heads(x, heads=2)"."""
    parts = [key if isinstance(value, Tensor | tuple) else f"{key}={value}" for key, value in case.arguments.items()]
    return f"{name}({', '.join(parts)})"


def _inputs(case: Case) -> Tables:
    tensors = {key: torch.stack(value) if isinstance(value, tuple) else value for key, value in case.arguments.items()}
    return Tables(
        [table for key, value in tensors.items() if isinstance(value, Tensor) for table in _tables(key, value)]
    )


def _tables(caption: str, tensor: Tensor) -> list[Table]:
    """Its last two axes are the rows and the columns. Of a large tensor, only the first table is shown."""
    if tensor.dim() <= 2:
        return [Table(caption, torch.atleast_2d(tensor))]
    leading = torch.ones(tensor.shape[:-2]).nonzero().tolist()
    return [Table(f"{caption}{at}", tensor[tuple(at)]) for at in leading[: 1 if len(leading) > MOST_TABLES else None]]


def _sentence(language: str, key: str, **values: object) -> Sentence:
    return Sentence(phrase(key, language, **values))
