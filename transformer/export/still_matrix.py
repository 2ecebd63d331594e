"""A labelled matrix as an image that any viewer of notebooks shows, even one that strips scripts and styles."""

import base64
import io
import math
import re
from collections.abc import Collection, Sequence
from html import escape
from unicodedata import east_asian_width

import torch
from PIL import Image
from torch import Tensor

from transformer.ui.digits import number

POSITIVE, NEGATIVE, WEIGHT, NOT_FINITE = (217, 95, 2), (38, 118, 205), (112, 76, 230), (190, 190, 190)
MOST_DIGITS = 16  # rows or columns
WIDEST, TALLEST = 640, 360
PICTURE_SIDE = 280
MOST_PIXELS = 128  # a side. Beyond it, a pixel shows the strongest of its cells
LONGEST_LABEL = 40


def still_matrix(
    values: Tensor,
    rows: tuple[str, Sequence[str]],
    columns: tuple[str, Sequence[str]],
    title: str = "",
    wrong: Collection[tuple[int, int]] = (),
    are_weights: bool = False,
) -> str:
    """An <img>. Each axis is a name and labels. `wrong` cells are outlined."""
    limit = values.nan_to_num(0, 0, 0).abs().max().item() or 1
    row_labels, column_labels = ([each[-LONGEST_LABEL:] for each in labels] for _, labels in (rows, columns))
    has_digits = max(values.shape) <= MOST_DIGITS
    written = "{:.2f}".format if are_weights and limit >= 0.1 else _short
    digits = [[written(each) for each in row] for row in values.tolist()] if has_digits else []
    widest_digits = max((_width(each) for row in digits for each in row), default=0)
    across = max(widest_digits + 12, 38) if has_digits else min(WIDEST / len(column_labels), 22)
    down = 26 if has_digits else min(TALLEST / len(row_labels), 22)
    width, height = across * len(column_labels), down * len(row_labels)
    widest_column = max(map(_width, column_labels))
    slanted = widest_column > across - 2
    left, top = max(map(_width, row_labels)) + 34, 22 * bool(title) + (0.75 * widest_column + 18 if slanted else 24)

    parts = [
        _text(title, 8, 17, 'font-size="14" font-weight="600" text-anchor="start"'),
        f'<g transform="translate({left:.0f} {top:.0f})">',
        f'<image width="{width:.1f}" height="{height:.1f}" preserveAspectRatio="none" '
        f'style="image-rendering: pixelated" href="{_shades(values, limit, are_weights)}"/>',
        f'<rect width="{width:.1f}" height="{height:.1f}" fill="none" stroke="#999"/>',
        _text(rows[0], 0, 0, f'fill="#666" transform="translate({16 - left:.0f} {height / 2:.0f}) rotate(-90)"'),
    ]
    for at in range(0, len(row_labels), math.ceil(13 / down)):
        parts.append(_text(row_labels[at], -5, (at + 0.5) * down + 4, 'text-anchor="end"'))
    for at in range(0, len(column_labels), math.ceil(16 / across)):
        turn = f'text-anchor="start" transform="rotate(-45 {(at + 0.5) * across:.0f} -6)"' if slanted else ""
        parts.append(_text(column_labels[at], (at + 0.5) * across, -6, turn))
    for row, texts in enumerate(digits):
        parts += [_text(each, (at + 0.5) * across, (row + 0.5) * down + 4) for at, each in enumerate(texts)]
    parts += [
        f'<rect x="{column * across + 1:.1f}" y="{row * down + 1:.1f}" width="{across - 2:.1f}" '
        f'height="{down - 2:.1f}" fill="none" stroke="#b00020" stroke-width="2"/>'
        for row, column in wrong
    ]
    parts.append(_text(columns[0], 0, height + 16, 'fill="#666" text-anchor="start"'))
    if not has_digits:
        parts.append(_legend(height, limit, are_weights))
    inner = max(width + 0.7 * widest_column * slanted, _width(columns[0]), 140 * (not has_digits))
    size = max(left + inner + 10, 1.25 * _width(title) + 16), top + height + (26 if has_digits else 44)
    return _image(f"{''.join(parts)}</g>", *size, title or f"{rows[0]} × {columns[0]}")


def still_overlay(weights: Tensor, picture_url: str, title: str) -> str:
    """An <img>: a picture, and beside it the weight of each of its patches."""
    limit, patch = weights.nan_to_num().max().item() or 1, PICTURE_SIDE / max(weights.shape)
    height, width = (round(patch * count) for count in weights.shape)
    box = f'y="26" width="{width}" height="{height}" preserveAspectRatio="none"'
    parts = [
        _text(title, 8, 17, 'font-size="14" font-weight="600" text-anchor="start"'),
        f'<image id="picture" x="8" {box} href="{picture_url}"/><use href="#picture" x="{width + 12}"/>',
        f'<image x="{width + 20}" {box} opacity="0.75" style="image-rendering: pixelated" '
        f'href="{_shades(weights, limit, True)}"/>',
        f'<g transform="translate({width} {height + 7})">{_legend(0, limit, True)}</g>',
    ]
    return _image("".join(parts), max(2 * width + 28, 1.25 * _width(title) + 16), height + 50, title)


def _legend(top: float, limit: float, are_weights: bool) -> str:
    ends = torch.linspace(0 if are_weights else -limit, limit, 13)[None]
    return (
        _text(_short(ends[0, 0].item()), 30, top + 34, 'text-anchor="end"')
        + f'<image x="34" y="{top + 25:.0f}" width="65" height="10" preserveAspectRatio="none" '
        f'href="{_shades(ends, limit, are_weights)}"/>' + _text(_short(limit), 103, top + 34, 'text-anchor="start"')
    )


def _image(content: str, width: float, height: float, description: str) -> str:
    drawing = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" font-size="12" '
        'font-family="system-ui, sans-serif" text-anchor="middle" fill="#1f2430">'
        f'<rect width="100%" height="100%" rx="6" fill="white"/>{content}</svg>'
    )
    return f'<img alt="{escape(description)}" src="{_data_url("svg+xml", drawing.encode())}">'


def _shades(values: Tensor, limit: float, are_weights: bool) -> str:
    strength = (values.double() / limit).nan_to_num(0, 0, 0)
    finite = values.isfinite()
    if max(values.shape) > MOST_PIXELS:
        size = [min(side, MOST_PIXELS) for side in values.shape]
        _, strongest = torch.nn.functional.adaptive_max_pool2d(strength.abs()[None], size, return_indices=True)
        strength, finite = strength.flatten()[strongest[0]], finite.flatten()[strongest[0]]
    positive, negative, grey = map(torch.tensor, (WEIGHT if are_weights else POSITIVE, NEGATIVE, NOT_FINITE))
    colours = 255 + 0.75 * strength.abs()[..., None] * (torch.where(strength[..., None] < 0, negative, positive) - 255)
    file = io.BytesIO()
    Image.fromarray(torch.where(finite[..., None], colours, grey).byte().numpy()).save(file, "PNG", optimize=True)
    return _data_url("png", file.getvalue())


def _data_url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _text(content: str, x: float, y: float, attributes: str = "") -> str:
    legible = re.sub("[\0-\x1f\ud800-\udfff\ufffe\uffff]", " ", content)  # XML refuses these
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(legible)}</text>'


def _width(text: str) -> float:
    """Roughly, in pixels."""
    return sum(12 if east_asian_width(each) in "WF" else 7 for each in text)


def _short(value: float) -> str:
    """A small number is never written as 0, since it may be the evidence."""
    if not math.isfinite(value) or (value == int(value) and abs(value) < 1e7):
        return number(value)
    return (f"{value:.2f}" if 0.01 <= abs(value) < 1e4 else f"{value:.0e}").replace("-", "−")
