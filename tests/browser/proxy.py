"""A real nginx, with the settings that the manual gives."""

import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import ROOT, free_port, listening
from tests.browser.actions import required

MANUAL = (ROOT / "docs" / "hosting.md").read_text("utf-8")
LOCATION, PASSWORD_MAPS, PASSWORD, UPSTREAM = re.findall(r"```nginx\n(.*?)```", MANUAL, re.DOTALL)
LOGIN, SECRET = "class:cat", "5f0c" * 8


@contextmanager
def nginx(to, in_http="", in_server=""):
    port, location = free_port(), LOCATION.replace("127.0.0.1:8501/", to)
    scratch = "".join(f"{each}_temp_path {each};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "class.passwords").write_text(LOGIN.replace(":", ":{PLAIN}"))
        Path(folder, "nginx.conf").write_text(
            f"""daemon off; master_process off; pid nginx.pid; events {{}}
            http {{ {scratch} access_log off; {in_http}
            server {{ listen 127.0.0.1:{port}; {in_server} {location} location / {{ return 404; }} }} }}"""
        )
        with subprocess.Popen([required("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
            try:
                while not listening(port):
                    assert process.poll() is None, Path(folder, "error.log").read_text()
                    time.sleep(0.05)
                yield f"http://127.0.0.1:{port}/user/me"
            finally:
                process.kill()


def with_password(server):
    maps, password = PASSWORD_MAPS.replace("SECRET", SECRET), PASSWORD.replace("/etc/nginx/", "")
    return nginx(f"127.0.0.1:{server.port}/", maps, password)
