"""Writing a file so that a failure leaves the old one as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fsync
from pathlib import Path
from uuid import uuid4

from transformer.errors import InputError


@contextmanager
def writing(path: str | PathLike[str]) -> Iterator[None]:
    """Turns a full disk or a missing permission into a message that names `path`."""
    try:
        yield
    except OSError as error:
        raise InputError("cannot_write", path=path, reason=error.strerror) from error


def write_whole(path: str | PathLike[str], content: bytes) -> None:
    with writing(path):
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device cannot be replaced
            Path(path).write_bytes(content)
            return
        target = Path(path).resolve()
        unfinished = target.with_name(f".{uuid4().hex}.partial")
        try:
            with unfinished.open("wb") as file:
                file.write(content)
                file.flush()
                fsync(file.fileno())
            if target.exists():
                unfinished.chmod(target.stat().st_mode)
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
