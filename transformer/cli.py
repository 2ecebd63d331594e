"""The `glass-transformer` command. Each subcommand imports what it needs, so that --help is instant."""

import sys
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

import transformer
from transformer.catalogue import phrase, terminal_language
from transformer.errors import InputError

PACKAGE = Path(__file__).parent
FILE = click.Path(path_type=Path)
POSITIVE = click.IntRange(min=1)


def say(key: str, **values: object) -> str:
    return phrase(f"cli.{key}", terminal_language(), **values)


def option(name: str, **settings: Any) -> Any:
    return click.option(f"--{name}", help=say(name.replace("-", "_")), show_default=True, **settings)


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except InputError as error:
            raise click.ClickException(error.message(terminal_language())) from error


@click.group(cls=Commands, invoke_without_command=True, help=say("about"))
@option("port", default=8501, type=click.IntRange(1, 65535))
@option("host", default="127.0.0.1")
@click.option("--model", "models", multiple=True, help=say("serve_model"))
@click.pass_context
def main(context: click.Context, port: int, host: str, models: tuple[str, ...]) -> None:
    if context.invoked_subcommand is not None:
        context.default_map = {context.invoked_subcommand: {"model": models[0]}} if models else None
        return
    from streamlit.web import cli as streamlit

    from transformer.ui import hosting

    hosting.offer(models)
    checkout = PACKAGE.parent / "app.py"
    app = checkout if (PACKAGE.parent / "pyproject.toml").is_file() else PACKAGE / "webapp" / "app.py"
    flags = [f"--server.port={port}", f"--server.address={host}"]
    if host in ("0.0.0.0", "::"):  # or Streamlit may ask an outside service for this machine's address
        flags.append("--browser.serverAddress=localhost")
    streamlit.main(["run", str(app), *flags], prog_name="streamlit")


@main.command(help=say("translate"))
@click.argument("text", nargs=-1, required=True)
@option("model", default="zh-en")
def translate(text: tuple[str, ...], model: str) -> None:
    click.echo(_writer(model).translate(" ".join(text)))


@main.command(help=say("evaluate"))
@click.argument("pairs", type=FILE)
@option("model", default="zh-en")
def evaluate(pairs: Path, model: str) -> None:
    from transformer.training.corpus import read_pairs
    from transformer.training.scoring import bleu

    corpus, translator = read_pairs(pairs), _writer(model)
    columns = [[pair.first for pair in corpus.pairs], [pair.second for pair in corpus.pairs]]
    for source, target in ((0, 1), (1, 0)):
        translations = map(translator.translate, tqdm(columns[source], leave=False, disable=None))
        score, signature = bleu(translations, columns[target], translator.vocabulary.spelling == "simplified")
        click.echo(say("bleu", source=source + 1, target=target + 1, score=score, signature=signature))


@main.command(help=say("train"))
@click.argument("pairs", type=FILE, nargs=-1, required=True)
@option("out", type=FILE, required=True)
@option("valid", type=FILE)
@option("epochs", type=POSITIVE, default=16)
@option("seed", type=click.IntRange(0, 2**32 - 1), default=0)
@option("norm", type=click.Choice(["layer", "batch"]), default="layer")
@option("width", type=POSITIVE, default=128)
@option("layers", type=POSITIVE, default=3)
@option("heads", type=POSITIVE, default=4)
@option("vocabulary", type=click.IntRange(500, 100_000), default=7500)
@option("simplify", is_flag=True)
@option("snapshots", type=click.IntRange(0, 20), default=0)
@option("bfloat16", is_flag=True)
@option("overwrite", is_flag=True)
def train(pairs: tuple[Path, ...], out: Path, valid: Path | None, **chosen: Any) -> None:
    from transformer.model.config import Config
    from transformer.training.corpus import read_pairs
    from transformer.training.job import Job, Plan
    from transformer.training.loop import Recipe
    from transformer.training.workspace import Workspace

    width, layers = chosen["width"], chosen["layers"]
    config = Config(
        chosen["vocabulary"], width, chosen["heads"], 4 * width, layers, layers, norm=chosen["norm"], max_positions=256
    )
    recipe = Recipe(epochs=chosen["epochs"], bfloat16=chosen["bfloat16"], seed=chosen["seed"])
    plan = Plan(config, recipe, "simplified" if chosen["simplify"] else "plain", chosen["snapshots"])
    workspace = Workspace(out)
    with workspace.claimed():
        job = Job([pair for path in pairs for pair in read_pairs(path).pairs], read_pairs(valid).pairs if valid else None, workspace, plan, chosen["overwrite"])
        trainer = job.trainer
        with tqdm(job.steps(), total=trainer.total_steps, initial=trainer.step, mininterval=5) as bar:
            for loss in bar:
                bar.set_postfix_str(say("loss", loss=loss), refresh=False)
                if trainer.epoch_ended:
                    bar.write(say("epoch_ended", **trainer.log[-1]))


def _writer(name: str) -> "transformer.Model":
    """A model whose output means something."""
    model = transformer.load(name)
    if not model.trained:
        raise InputError("untrained", model=name)
    if not model.config.decoder_layers:
        raise InputError("no_decoder", model=name)
    return model
