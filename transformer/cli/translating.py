"""`translate` and `evaluate`."""

from pathlib import Path

import click

import transformer
from transformer.cli.common import FILE, corpora_in, option, pairs_of, progress, say, two_columns
from transformer.errors import InputError
from transformer.training.corpus import in_one_order


@click.command(help=say("translate"))
@click.argument("text", nargs=-1, required=True)
@option("model", default=["zh-en"], multiple=True)
def translate(text: tuple[str, ...], model: tuple[str, ...]) -> None:
    for name in model:
        click.echo(f"{name}: " * (len(model) > 1) + _writer(name).translate(" ".join(text)))


@click.command(help=say("evaluate"))
@click.argument("pairs", type=FILE, nargs=-1, required=True)
@option("model", default=["zh-en"], multiple=True)
@option("columns", type=two_columns, metavar="A,B")
@option("device", default="auto")
def evaluate(pairs: tuple[Path, ...], model: tuple[str, ...], columns: tuple[str, ...] | None, device: str) -> None:
    from transformer.training.devices import device_named
    from transformer.training.scoring import score, translations

    place, corpora = device_named(device), in_one_order(corpora_in(pairs, columns))
    read = pairs_of(corpora)
    sides = next((each.names for each in corpora if each.names), [say("column", number=each) for each in (1, 2)])
    translators = {name: _writer(name) for name in model}  # a wrong name shows before the long work begins
    for name, translator in translators.items():
        translator.network.to(place)
        for source, target in ((0, 1), (1, 0)):
            with place:
                outputs = list(translations(translator, progress(read, "translating"), source))
            scores = score(outputs, [pair[:2][target] for pair in read], translator.vocabulary.spelling)
            click.echo(say("scores", model=name, source=sides[source], target=sides[target], **scores._asdict()))


def _writer(name: str) -> "transformer.Model":
    """A model whose output means something."""
    model = transformer.load(name)
    if not model.trained:
        raise InputError("untrained", model=name)
    if not model.config.decoder_layers:
        raise InputError("no_decoder", model=name)
    model.require_output()
    return model
