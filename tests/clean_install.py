"""Installs the project outside the checkout, from a wheel, a git URL and the Dockerfile, and uses each."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from functools import partial
from pathlib import Path

from benchmarks.harness import ROOT, chromium, new_page, serving, settle


def output_of(*command, folder):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def check_serving(command, empty, address="127.0.0.1"):
    """Returns what the server printed."""
    with serving(command, folder=empty) as server, chromium() as browser:
        page = new_page(browser)
        page.goto(f"{server.url}/attention")
        page.wait_for_selector("[data-head]")
        settle(page)
        assert page.locator(".output b").inner_text() == "I have a cat."
        assert page.get_by_text("Deploy").count() == 0, "the packaged Streamlit settings were not read"
        assert {each.laddr.ip for each in server.process.net_connections() if each.status == "LISTEN"} == {address}
        return server.log.read_text()


def check_installed(programs, empty):
    command = str(programs / "glass-transformer")
    assert output_of(command, "translate", "我有一只猫。", folder=empty) == "I have a cat.\n"
    check_serving([command], empty)


def check_dockerfile(programs, source, empty):
    """Follows its COPY, RUN pip, ENV and CMD lines with no container, and so with neither its image nor its user.

    PyTorch is installed already, so an empty folder stands in for its index. The server gets a free port.
    """
    lines = [line.split(" ", 1) for line in (ROOT / "Dockerfile").read_text().splitlines() if line[:1].isupper()]
    environment = ["env", f"PATH={programs}{os.pathsep}{os.environ['PATH']}", f"TORCH_INDEX={empty.as_uri()}"]
    for instruction, rest in lines:
        if instruction == "COPY":
            *names, target = rest.split()
            for path in map(ROOT.joinpath, names):
                (source / target).mkdir(parents=True, exist_ok=True)
                (partial(shutil.copytree, dirs_exist_ok=True) if path.is_dir() else shutil.copy)(path, source / target)
        elif instruction == "ENV":
            environment += rest.split()
        elif instruction == "RUN" and rest.startswith("pip "):
            source.mkdir(exist_ok=True)
            output_of(*environment, "sh", "-c", rest, folder=source)
    last = dict(lines)
    command = json.loads(last["CMD"])
    assert command[command.index("--port") + 1] == last["EXPOSE"] == "7860"
    assert "token" not in check_serving([*environment, *command], empty, "0.0.0.0")


def main(scratch):
    programs, empty = scratch / "venv" / "bin", scratch / "empty"
    empty.mkdir()
    output_of(sys.executable, "-m", "build", "--wheel", "--outdir", scratch, folder=ROOT)
    (wheel,) = scratch.glob("*.whl")
    top_level = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {name for name in top_level if not name.endswith(".dist-info")} == {"transformer"}

    venv.create(scratch / "venv", with_pip=True)
    for source in (wheel, f"git+{ROOT.as_uri()}"):
        output_of(programs / "pip", "install", "--quiet", "torch==2.13.0", source, folder=empty)
        assert "transformers==" not in output_of(programs / "pip", "freeze", folder=empty)
        check_installed(programs, empty)
        output_of(programs / "pip", "uninstall", "--yes", "glass-transformer", folder=empty)
        print(f"Works when installed from {source}")
    check_dockerfile(programs, scratch / "source", empty)
    print("Works when installed as the Dockerfile says")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
