"""Installs the project outside the checkout, from a wheel and from a git URL, and uses it from an empty folder."""

import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

from benchmarks.harness import ROOT, chromium, new_page, serving, settle


def output_of(*command, folder):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def check_installed(programs, empty):
    command = str(programs / "glass-transformer")
    assert output_of(command, "translate", "我有一只猫。", folder=empty) == "I have a cat.\n"
    with serving([command], folder=empty) as server, chromium() as browser:
        page = new_page(browser)
        page.goto(f"{server.url}/attention")
        page.wait_for_selector("[data-head]")
        settle(page)
        assert page.locator(".output b").inner_text() == "I have a cat."
        assert page.get_by_text("Deploy").count() == 0, "the packaged Streamlit settings were not read"
        assert {each.laddr.ip for each in server.process.net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
