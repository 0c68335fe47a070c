"""Byte streams over other streams: decompressed, shared, and with errors that name their file."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from unbraid.errors import UnbraidError
from unbraid.readers.file import File


def decompressed(file: File, check: Callable[[int], None]) -> IO[bytes]:
    from xopen import xopen

    packed = file.open()
    with blaming(file.name):
        plain = xopen(packed, "rb", threads=0)
    return io.BufferedReader(_Checked(file.name, plain, check, beneath=packed))


def checked(name: str, opener: Callable[[], IO[bytes]]) -> IO[bytes]:
    with blaming(name):
        return io.BufferedReader(_Checked(name, opener()))


def view_of(shared: IO[bytes]) -> IO[bytes]:
    return io.BufferedReader(_View(shared))


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Each archive and compression library has its own errors, and no common base for them."""
    try:
        yield
    except UnbraidError:
        raise
    except PermissionError as error:
        raise UnbraidError(f"{name}: may not be read; check its permissions") from error
    except Exception as error:
        raise UnbraidError(
            f"{name}: cannot be read ({error}); it may be damaged or cut short, so copy it again"
        ) from error


class _Seekable(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


class _Checked(_Seekable):
    """A stream whose failures name its file, and whose position is shown to `check`."""

    def __init__(
        self,
        name: str,
        stream: IO[bytes],
        check: Callable[[int], None] = lambda position: None,
        beneath: IO[bytes] | None = None,
    ) -> None:
        self.label, self.stream, self.check, self.beneath = name, stream, check, beneath

    def readinto(self, buffer: Any) -> int:
        with blaming(self.label):
            data = self.stream.read(len(buffer))
            self.check(self.stream.tell())
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self.stream.seek(offset, whence)

    def tell(self) -> int:
        return self.stream.tell()

    def close(self) -> None:
        super().close()
        self.stream.close()
        if self.beneath:
            self.beneath.close()


class _View(_Seekable):
    """A position of its own in a stream that others read too."""

    def __init__(self, shared: IO[bytes]) -> None:
        self.shared, self.position = shared, 0

    def readinto(self, buffer: Any) -> int:
        self.shared.seek(self.position)
        data = self.shared.read(len(buffer))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self.shared.seek(self.position)
        self.position = self.shared.seek(offset, whence)
        return self.position
