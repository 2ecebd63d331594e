"""The texts of the files that a teacher drops in. A zip file, as a school's platform gives, counts as its contents."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from transformer.course.hand_in.collection import MAX_CHARACTERS, require_within_limit
from transformer.errors import InputError

MAX_FILES = 300

_UNREADABLE = (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, EOFError)  # damaged, or with a password


def with_files(texts: list[tuple[str, str]], files: Iterable[tuple[str, bytes]]) -> list[tuple[str, str]]:
    """Only a file's ASCII matters, so one in another encoding is read too."""
    texts = list(texts)
    for name, content in files:
        for source, own in _unzipped(name, content) if name.lower().endswith(".zip") else [(name, content)]:
            texts.append((source, own.decode(errors="replace")))
            if len(texts) > MAX_FILES:
                raise InputError("hand_in_too_many_files", limit=MAX_FILES)
            require_within_limit(texts)
    return texts


def _unzipped(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    """What cannot be read counts as an empty file, which the teacher is told of."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except _UNREADABLE:
        yield name, b""
        return
    for member in archive.infolist():
        if not (member.is_dir() or PurePosixPath(member.filename).name.startswith(".")):  # as macOS adds
            yield f"{name}/{member.filename}", _read(archive, member)


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # no other is read in bounded memory
        return b""
    try:
        with archive.open(member) as file:
            return file.read(4 * MAX_CHARACTERS + 4)  # if it is cut here, it has too many characters
    except _UNREADABLE:
        return b""
