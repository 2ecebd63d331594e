"""The lines of PyTorch that give each result. Each norm's lines run after those of the input, and leave it in `y`."""

import re
from collections.abc import Callable

from transformer.topics.norms.by_hand_math import Settings, counted
from transformer.topics.norms.sheets_math import Sentences

Say = Callable[[str], str]

TRANSPOSED = "norm(x.transpose(1, 2)).transpose(1, 2)"


def listing(sentences: Sentences, settings: Settings, say: Say) -> dict[str, list[str]]:
    _, tokens, features = sentences.shape
    cells = [tokens, features] if settings.whole_sentence else features
    return {
        "input": _input(sentences, say),
        "batch": [*_made("BatchNorm1d", features, settings), *_batch_norm(sentences, settings, say)],
        "layer": [*_made("LayerNorm", cells, settings), "y = norm(x)"],
        "rms": [*_made("RMSNorm", features, settings), "y = norm(x)"],
    }


def _input(sentences: Sentences, say: Say) -> list[str]:
    x, real = sentences.padded()
    axes = say("norms.code_three_axes" if len(x) > 1 else "norms.code_two_axes")
    lines = ["import torch", "from torch import nn", f"# {axes}", "x = torch.tensor(["]
    for sheet in x.tolist():
        rows = ",\n   ".join(map(_row, sheet))
        lines += f"  [{rows}],".splitlines() if len(x) > 1 else [f"  {_row(row)}," for row in sheet]
    lines.append("])")
    if not real.all():
        lines += [
            f"lengths = torch.tensor({sentences.lengths})",
            f"real = torch.arange({x.shape[1]}) < lengths[:, None]",
        ]
    return lines


def _row(numbers: list[float]) -> str:
    return re.sub(r"\.0\b", ".", str(numbers))


def _made(module: str, size: object, settings: Settings) -> list[str]:
    eps = "" if settings.eps == 1e-5 and module != "RMSNorm" else f", eps={settings.eps}"
    lines = [f"norm = nn.{module}({size}{eps})"]
    if settings.gamma != 1:
        lines.append(f"nn.init.constant_(norm.weight, {settings.gamma})")
    if settings.beta and module != "RMSNorm":
        lines.append(f"nn.init.constant_(norm.bias, {settings.beta})")
    return lines


def _batch_norm(sentences: Sentences, settings: Settings, say: Say) -> list[str]:
    training = settings.inference_after
    x, real = counted(training.batch if training else sentences, settings)
    lines = [f"# {say('norms.code_one_value')}"] if real.sum() == 1 else []
    whole = ["y = norm(x)"] if len(sentences.sheets) == 1 else [f"# {say('norms.code_transpose')}", f"y = {TRANSPOSED}"]
    if training:
        seen = "x" if len(x) == 1 else "x.flatten(0, 1)" if real.all() else "x[real]"
        if training.batch != sentences:
            lines += ["seen = torch.tensor([", *(f"  {_row(row)}," for row in x[real].tolist()), "])"]
            seen = "seen"
        return [*lines, f"for _ in range({training.times}):", f"    norm({seen})", "norm.eval()", *whole]
    if real.all():
        return lines + whole
    return [
        "y = torch.zeros_like(x)",
        "y[real] = norm(x[real])",
        f"# {say('norms.code_if_counted')}",
        f"# y = {TRANSPOSED}",
    ]
