"""Downloads a model's files on a thread of its own. Whoever wants to show the progress asks for it."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from threading import Event, Thread
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.utils._xet import abort_xet_session  # there is no public way to stop a transfer through Xet
from tqdm import tqdm

from transformer.checkpoints.hub import Download, asking_hub
from transformer.checkpoints.hub_cache import record_absent

REPORT_EVERY = 0.2  # seconds


class CancelledError(Exception):
    pass


class _Bar(tqdm):  # type: ignore[type-arg]
    """Draws nothing. Xet makes two for a file, for what is received and what is written, and calls from its thread."""

    def __init__(self, reached: Callable[[int], None], **options: Any) -> None:
        super().__init__(disable=True)
        self.reached, self.count = reached, options.get("initial", 0)

    def update(self, n: float | None = 1) -> None:
        self.count += n or 0
        self.reached(int(self.count))


class _Transfer:
    def __init__(self, download: Download) -> None:
        self.download, self.received = download, 0
        self.cancelled, self.folder = Event(), Future[Path]()

    def reached(self, before: int, size: int, count: int) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        self.received = max(self.received, before + min(count, size))

    def run(self) -> None:
        try:
            if self.download.base:
                self.receive(self.download.base)
            self.folder.set_result(self.receive(self.download))
        except Exception as error:
            self.folder.set_exception(error)

    def receive(self, download: Download) -> Path:
        with asking_hub(download.name):
            for file, size in download.sizes.items():
                reached = partial(self.reached, self.received, size)
                bar: Any = partial(_Bar, reached)
                folder = Path(hf_hub_download(download.name, file, tqdm_class=bar)).parent
                reached(size)
        record_absent(folder, download.absent)
        return folder


def fetch(download: Download, report: Callable[[int], object]) -> Path:
    """Returns the folder. `report` gets the bytes so far, on the caller's thread; if it raises, the download stops."""
    transfer = _Transfer(download)
    report(0)
    Thread(target=transfer.run, daemon=True).start()
    try:
        while not transfer.folder.done():
            wait([transfer.folder], REPORT_EVERY)
            report(transfer.received)
    except BaseException:
        transfer.cancelled.set()
        abort_xet_session()
        raise
    return transfer.folder.result()
