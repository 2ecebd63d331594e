"""What the commands share: their words, their options, and reading files of pairs."""

import io
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click
from tqdm import tqdm

from transformer.catalogue import phrase, terminal_language
from transformer.errors import InputError
from transformer.training.corpus import Corpus, Pair, read_corpora

Item = TypeVar("Item")

FILE = click.Path(path_type=Path)


def say(key: str, **values: object) -> str:
    return phrase(f"cli.{key}", terminal_language(), **values)


def option(name: str, **settings: Any) -> Any:
    return click.option(f"--{name}", help=say(name.replace("-", "_")), show_default=True, **settings)


class Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it would get the legacy code page
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*arguments, **options)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except InputError as error:
            raise click.ClickException(error.message(terminal_language())) from error


def two_columns(text: str) -> tuple[str, ...]:
    columns = tuple(each.strip() for each in re.split("[,，]", text))
    if len(columns) != 2 or not all(columns):
        raise ValueError(say("columns"))
    return columns


def progress(items: Sequence[Item], stage: str) -> Iterable[Item]:
    return tqdm(items, say(f"stage_{stage}"), leave=False, delay=1, mininterval=0.5)


def corpora_in(paths: Sequence[Path], columns: Sequence[str] | None) -> list[Corpus]:
    """Says what it read from each file, so that a wrong column shows at once."""
    corpora = []
    click.echo(say("reading", path=", ".join(map(str, paths))), err=True)
    for corpus in read_corpora(paths, columns or ()):
        click.echo(say("read_pairs", count=len(corpus.pairs), **corpus.pairs[0]._asdict()), err=True)
        if corpus.skipped_lines:
            click.echo(say("skipped_lines", lines=", ".join(map(str, corpus.skipped_lines[:10]))), err=True)
        corpora.append(corpus)
    return corpora


def pairs_of(corpora: Iterable[Corpus]) -> list[Pair]:
    return [pair for corpus in corpora for pair in corpus.pairs]
