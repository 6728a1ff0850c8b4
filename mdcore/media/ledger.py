"""Which files in a folder mdcore made. It deletes or replaces no others."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mdcore.errors import MdcoreError
from mdcore.media.files import atomic_write

LEDGER_FILE = ".mdcore-made"
_BLOCK, _BLOCKS = 1 << 20, 64
"""A file of more blocks than this is sampled, so that a look at a long movie stays quick."""


class Ledger:
    """A line for each file, which is a digest of its name and bytes: a copy is still ours, and an edit is not."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / LEDGER_FILE
        self._lines: set[bytes] = set()

    def made(self, path: Path) -> bool:
        if not path.is_file() or not self.path.exists():
            return False
        if (line := self._line(path, path)) not in self._lines:
            self._lines = set(self.path.read_bytes().split())
        return line in self._lines

    def refuse_others(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if os.path.lexists(path) and not self.made(path):
                raise in_the_way(path)

    def record(self, path: Path, content: Path) -> None:
        with self.path.open("ab") as stream:
            stream.write(b"\n" + self._line(path, content))

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """As `atomic_write`. The line comes before the name, so a kill leaves no file of ours that lacks one."""
        with atomic_write(path) as partial:
            yield partial
            self.record(path, partial)
            self.refuse_others([path])

    def _line(self, path: Path, content: Path) -> bytes:
        size = content.stat().st_size
        digest = hashlib.sha256(f"{path.relative_to(self.path.parent).as_posix()!a} {size} ".encode())
        with content.open("rb") as stream:
            for start in range(0, size, max(_BLOCK, size // _BLOCKS)):
                stream.seek(start)
                digest.update(stream.read(_BLOCK))
        return digest.hexdigest()[:32].encode()


def in_the_way(path: Path) -> MdcoreError:
    return MdcoreError(
        f"{path} is in the way, and mdcore has no record of making it as it is now; move it, or choose another -o."
    )
