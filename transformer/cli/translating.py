"""`translate` and `evaluate`."""

from pathlib import Path

import click

import transformer
from transformer.cli.common import FILE, option, pairs_in, progress, say, two_columns
from transformer.errors import InputError


@click.command(help=say("translate"))
@click.argument("text", nargs=-1, required=True)
@option("model", default="zh-en")
def translate(text: tuple[str, ...], model: str) -> None:
    click.echo(_writer(model).translate(" ".join(text)))


@click.command(help=say("evaluate"))
@click.argument("pairs", type=FILE, nargs=-1, required=True)
@option("model", default="zh-en")
@option("columns", type=two_columns, metavar="A,B")
@option("device", default="auto")
def evaluate(pairs: tuple[Path, ...], model: str, columns: tuple[str, ...] | None, device: str) -> None:
    from transformer.training.devices import device_named
    from transformer.training.scoring import score, translations

    place, read, translator = device_named(device), pairs_in(pairs, columns), _writer(model)
    translator.network.to(place)
    for source, target in ((0, 1), (1, 0)):
        with place:
            outputs = list(translations(translator, progress(read, "translating"), source))
        scores = score(outputs, [pair[:2][target] for pair in read], translator.vocabulary.spelling)
        click.echo(say("scores", source=source + 1, target=target + 1, **scores._asdict()))


def _writer(name: str) -> "transformer.Model":
    """A model whose output means something."""
    model = transformer.load(name)
    if not model.trained:
        raise InputError("untrained", model=name)
    if not model.config.decoder_layers:
        raise InputError("no_decoder", model=name)
    model.require_output()
    return model
