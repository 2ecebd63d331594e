"""`train`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from tqdm import tqdm

import transformer
from transformer.cli.common import FILE, corpora_in, option, pairs_of, progress, say, two_columns

if TYPE_CHECKING:
    from transformer.training.job import Job, Plan

POSITIVE = click.IntRange(min=1)
SAMPLES = 3


@click.command(help=say("train"))
@click.argument("pairs", type=FILE, nargs=-1, required=True)
@option("out", type=FILE, required=True)
@option("valid", type=FILE, multiple=True)
@option("columns", type=two_columns, metavar="A,B")
@option("epochs", type=POSITIVE, default=16)
@option("seed", type=click.IntRange(0, 2**32 - 1), default=0)
@option("norm", type=click.Choice(["layer", "batch"]), default="layer")
@option("width", type=POSITIVE, default=128)
@option("layers", type=POSITIVE, default=3)
@option("heads", type=POSITIVE, default=4)
@option("vocabulary", type=click.IntRange(500, 100_000), default=7500)
@option("simplify", is_flag=True)
@option("snapshots", type=click.IntRange(0, 20), default=0)
@option("device", default="auto")
@option("bfloat16", is_flag=True)
@option("overwrite", is_flag=True)
@option("dry-run", is_flag=True)
def train(pairs: tuple[Path, ...], out: Path, valid: tuple[Path, ...], dry_run: bool, **chosen: Any) -> None:
    read = pairs_of(corpora_in(pairs, chosen["columns"]))
    if dry_run:
        click.echo("\n".join(f"{pair.first}\t{pair.second}" for pair in read))
        return
    held_out = pairs_of(corpora_in(valid, chosen["columns"])) if valid else None

    from transformer.training.devices import device_named
    from transformer.training.job import Job
    from transformer.training.workspace import Workspace

    device, workspace = device_named(chosen["device"]), Workspace(out)
    with workspace.claimed():
        job = Job(read, held_out, workspace, _plan(chosen), chosen["overwrite"], device, progress)
        step = job.trainer.step
        click.echo(say("resuming" if step else "starting", step=step, held=len(job.held_out), device=device))
        _watch(job)

    model = transformer.load(out.absolute())
    click.echo(say("samples"))
    for pair in job.held_out[:SAMPLES]:
        for source, reference in (pair[:2], pair[:2][::-1]):
            click.echo(say("sample", source=source, output=model.translate(source), reference=reference))
    click.echo(say("trained", path=out))


def _plan(chosen: dict[str, Any]) -> "Plan":
    from transformer.model.config import Config
    from transformer.training.job import Plan
    from transformer.training.loop import Recipe

    width, layers = chosen["width"], chosen["layers"]
    config = Config(
        chosen["vocabulary"], width, chosen["heads"], 4 * width, layers, layers, norm=chosen["norm"], max_positions=256
    )
    recipe = Recipe(epochs=chosen["epochs"], bfloat16=chosen["bfloat16"], seed=chosen["seed"])
    return Plan(config, recipe, "simplified" if chosen["simplify"] else "plain", chosen["snapshots"])


def _watch(job: "Job") -> None:
    trainer = job.trainer
    try:
        with tqdm(job.steps(), total=trainer.total_steps, initial=trainer.step, mininterval=0.5) as bar:
            for loss in bar:
                bar.set_postfix_str(say("loss", loss=loss), refresh=False)
                if trainer.epoch_ended:
                    bar.write(say("epoch_ended", **trainer.log[-1]))
    except KeyboardInterrupt:
        click.echo(say("interrupted"), err=True)
        sys.exit(130)
