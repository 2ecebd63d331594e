"""The picture that a vision Transformer read, and the grid of patches that became its tokens."""

import base64
import io
from math import gcd, isqrt
from os import PathLike
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageOps

from transformer.errors import InputError

SIDE = 448  # pixels, at most, as it is sent
MOST_EXTRA_TOKENS = 8  # such as a class token and registers
CHANNELS = (1, 3, 4)


class Grid(NamedTuple):
    """The patches are the last tokens, row by row."""

    rows: int
    columns: int


def pictures_of(image: object) -> list[Image.Image]:
    """One for each example of the batch. Numbers are stretched over all shades, since they may be normalized."""
    if isinstance(image, list | tuple) and image:
        return [picture for each in image for picture in pictures_of(each)]
    if isinstance(image, str | PathLike):
        try:
            with Image.open(image) as file:
                return [ImageOps.exif_transpose(file).convert("RGB")]
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError("image_file", reason=error) from error
    if isinstance(image, Image.Image):
        return [image.convert("RGB")]
    if not isinstance(image, torch.Tensor | np.ndarray):
        raise InputError("image_type", given=type(image).__name__)
    pixels = torch.as_tensor(image.astype(np.float32) if isinstance(image, np.ndarray) else image).detach().cpu()
    if pixels.ndim == 4 and pixels.numel():
        return pictures_of(pixels.unbind())
    pixels = pixels[..., None] if pixels.ndim == 2 else pixels
    if pixels.ndim != 3 or not pixels.numel() or not {pixels.shape[0], pixels.shape[2]} & set(CHANNELS):
        raise InputError("image_shape", shape=list(image.shape))
    pixels = (pixels if pixels.shape[2] in CHANNELS else pixels.movedim(0, 2))[..., :3].float().nan_to_num(0, 0, 0)
    shades = 255 * (pixels - pixels.min()) / (pixels.max() - pixels.min()).clamp(min=1e-12)
    return [Image.fromarray(shades.round().byte().expand(-1, -1, 3).contiguous().numpy())]


def grid_of(picture: Image.Image, tokens: int, given: Grid | None = None) -> Grid | None:
    """Square patches that tile the picture, or else a square grid, to which it must have been resized."""
    width, height = picture.size
    sides = [side for side in range(1, gcd(width, height) + 1) if width % side == height % side == 0]
    likely = [*(Grid(height // side, width // side) for side in sides), Grid(isqrt(tokens), isqrt(tokens))]
    fitting = (each for each in ([given] if given else likely) if 0 <= extra_tokens(each, tokens) <= MOST_EXTRA_TOKENS)
    return next(fitting, None)


def extra_tokens(grid: Grid, tokens: int) -> int:
    return tokens - grid.rows * grid.columns


def data_url(picture: Image.Image) -> str:
    small, file = picture.copy(), io.BytesIO()
    small.thumbnail((SIDE, SIDE))
    small.save(file, "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
