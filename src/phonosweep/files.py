"""Reading users' files and writing our own.

read_bytes, read_text   a user's file, within the size limit
atomically              a file that is whole or absent, whatever kills the writer
file_digest             SHA-256 of a file's contents
"""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import webencodings

from phonosweep.errors import InputError

MAX_FILE_BYTES = 256 * 2**20


def read_bytes(path: Path) -> bytes:
    try:
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise InputError(f"the file has {size:,} bytes; the limit is {MAX_FILE_BYTES:,}", path)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", path) from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def decode(data: bytes, source: Path | str) -> str:
    """UTF-8, or UTF-16 with a byte order mark, as Excel's "Unicode text" is. Line ends are left alone."""
    try:
        return webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("this is not Unicode text; save the file as UTF-8", source, line) from error


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """A path to write to, which becomes `path` once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        yield partial
        with partial.open("rb") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, text: str) -> None:
    with atomically(path) as partial:
        partial.write_bytes(text.encode())


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
