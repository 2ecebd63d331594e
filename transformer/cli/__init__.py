"""The `glass-transformer` command. Each subcommand imports what it needs, so that --help is instant."""

from transformer.cli.serving import main
from transformer.cli.training import train
from transformer.cli.translating import evaluate, translate

__all__ = ["main"]

for command in (translate, evaluate, train):
    main.add_command(command)
