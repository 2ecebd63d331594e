"""With no subcommand, the command serves the app."""

from pathlib import Path

import click

from transformer.cli.common import Commands, option, say
from transformer.folders import APP_FOLDER


@click.group(cls=Commands, invoke_without_command=True, help=say("about"))
@option("port", default=8501, type=click.IntRange(1, 65535))
@option("host", default="127.0.0.1")
@click.option("--model", "models", multiple=True, help=say("serve_model"))
@option("pages", multiple=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@option("base-path", metavar="PATH")
@option("no-host-rights", is_flag=True)
@click.pass_context
def main(
    context: click.Context,
    port: int,
    host: str,
    models: tuple[str, ...],
    pages: tuple[Path, ...],
    base_path: str | None,
    no_host_rights: bool,
) -> None:
    if context.invoked_subcommand is not None:
        context.default_map = {context.invoked_subcommand: {"model": models[0]}} if models else None
        return
    from streamlit.web import cli as streamlit

    from transformer.checkpoints.loading import load
    from transformer.embed import hosting

    hosting.OFFERED.update({model.name: model for model in map(load, models)})
    hosting.PAGE_FOLDERS.extend(folder.resolve() for folder in pages)
    hosting.RIGHTS.enabled = not no_host_rights
    flags = [f"--server.port={port}", f"--server.address={host}"]
    if base_path:
        flags.append(f"--server.baseUrlPath={base_path.strip('/')}")
    if host in ("0.0.0.0", "::"):  # or Streamlit may ask an outside service for this machine's address
        flags.append("--browser.serverAddress=localhost")
    streamlit.main(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="streamlit")
