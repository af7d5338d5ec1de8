"""Files on disk: decoding what users saved, and writing so that no crash leaves half a file."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec

from blattwerk.errors import BlattwerkError

T = TypeVar("T")

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class _Version(msgspec.Struct):
    format: int


def decode(data: bytes, name: str) -> str:
    """Decode a text file that a person saved, and give it Unix line ends."""
    from charset_normalizer import from_bytes

    # In short files the library's guess goes astray, and what is valid UTF-8 is meant as UTF-8.
    # So it need not weigh the text either, beyond one short sample.
    matches = from_bytes(
        data, steps=1, chunk_size=16, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    match = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None:
        raise BlattwerkError(f"{name} is not a text file in UTF-8, UTF-16 or Windows-1252.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return decode(path.read_bytes(), str(path))


def read_record(
    path: Path, kind: type[T], newest: int, repair: str, convert: Callable[[type, Any], Any] | None = None
) -> T:
    """Read a JSON record of format version `newest` or older. `repair` is the advice if it is damaged."""
    data = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    try:
        if msgspec.json.decode(data, type=_Version).format > newest:
            raise BlattwerkError(f"{path} was written by a newer Blattwerk. Upgrade to open it.")
        return msgspec.json.decode(data, type=kind, dec_hook=convert)
    except (ValueError, msgspec.MsgspecError) as error:
        raise BlattwerkError(f"{path} is damaged ({error}). {repair}") from error


def write_record(path: Path, record: object) -> None:
    """Write a JSON record durably, with its keys in a fixed order."""
    data = msgspec.json.format(msgspec.json.encode(record, order="deterministic"), indent=1)
    write_file(path, data + b"\n", durable=True)


def versions(*files: Path) -> tuple[object, ...]:
    """Return a token for each file, which changes whenever the file is written, created or removed."""

    def version(file: Path) -> object:
        try:
            stat = file.stat()
        except OSError:
            return None
        return stat.st_ino, stat.st_mtime_ns, stat.st_size

    return tuple(map(version, files))


def entry_versions(folder: Path, suffix: str = "") -> dict[str, object]:
    """The version of each entry of a folder that ends in `suffix`, by the rest of its name."""
    found: dict[str, object] = {}
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(suffix) and not entry.name.startswith("."):
                stat = entry.stat()
                found[entry.name.removesuffix(suffix)] = stat.st_mtime_ns, stat.st_size
    return found


def files_below(*folders: Path) -> list[Path]:
    """All files at any depth, also in linked folders, in a fixed order and without Python's bytecode."""
    return sorted(Path(folder, name) for folder, name in _walk(folders))


def fingerprint(*folders: Path) -> str:
    """Hash the names and contents of all source files in the folders."""
    hashed = hashlib.sha256()
    for folder, name in _walk(folders):
        hashed.update(os.fsencode(name) + b"\0" + Path(folder, name).read_bytes())
    return hashed.hexdigest()


def _walk(folders: Iterable[Path]) -> Iterator[tuple[Path, str]]:
    """Each file's top folder and its name within that. A folder that links reach twice is walked once."""
    seen = set()
    for folder in folders:
        for parent, below, names in os.walk(folder, followlinks=True):
            is_new = (real := os.path.realpath(parent)) not in seen
            seen.add(real)
            below[:] = sorted(name for name in below if is_new and name != "__pycache__")
            place = Path(parent).relative_to(folder).as_posix()
            files = (name for name in sorted(names) if is_new and Path(parent, name).is_file())
            yield from ((folder, f"{place}/{name}") for name in files)


def digest(*facts: object) -> str:
    """Hash values by their `repr`, which must show all that they hold."""
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def write_file(
    path: Path, data: bytes | Iterable[bytes], *, durable: bool = False, racing: bool = False
) -> None:
    """Write a file atomically. `replacing` explains the options."""
    with replacing(path, durable=durable, racing=racing) as file:
        file.writelines([data] if isinstance(data, bytes) else data)


def append_lines(path: Path, lines: Iterable[bytes]) -> None:
    """Add lines to a log, and return once they are on the disk. A line that a crash cut off stays apart."""
    with path.open("ab+") as file:
        file.seek(max(0, file.tell() - 1))
        was_cut_off = file.read(1) not in (b"", b"\n")
        file.write(b"\n" * was_cut_off + b"".join(line + b"\n" for line in lines))
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Flush a folder, since a new file's name is on the disk only once its folder is."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def replacing(path: Path, *, durable: bool = False, racing: bool = False) -> Iterator[IO[bytes]]:
    """Open a temporary file beside `path` that replaces it atomically when the block ends.

    With `durable`, the data also survives a power cut. The temporary file has a fixed name, so that one
    left by a killed process is reused. Set `racing` where several writers may be at the file at once.
    """
    if not (folder := path.parent).is_dir():
        folder.mkdir(parents=True, exist_ok=True)
    name = f"{os.getpid()}-{threading.get_ident()}" if racing else path.name
    partial = path.with_name(f".{name}.partial")
    try:
        with partial.open("wb", buffering=2**18) as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
        if durable:
            sync_folder(folder)
    except BaseException as error:
        partial.unlink(missing_ok=True)
        if isinstance(error, OSError) and error.filename in (None, str(partial)):
            error.filename, error.filename2 = str(path), None
        raise
