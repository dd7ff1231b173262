"""Bytes on disk to text, in the encodings that people save with."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path

from deid_audit.core import InputError, Notice, warn_once
from deid_audit.io import limits

BOM = "\ufeff"

_BLOCK_BYTES = 2**16
_WINDOWS = "cp1252"
_CANDIDATES = ("ascii", "utf-8", "utf-8-sig", "utf-16", _WINDOWS)
# An accent in UTF-8, as Windows-1252 reads it.
_MOJIBAKE = re.compile(f"[ÂÃ][{bytes(range(0x80, 0xC0)).decode(_WINDOWS, 'ignore')}]")
_WINDOWS_LETTER = re.compile(rb"[a-z][\xe1\xed\xf1\xf3][a-z]")

_stated: ContextVar[str | None] = ContextVar("encoding", default=None)
# The warnings given so far: a run may read many files, and each of them several times.
_told: ContextVar[list[Notice]] = ContextVar("told")

# Half of a UTF-16 character, such as an emoji: JSON can hold it, and UTF-8 cannot.
LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@contextmanager
def use_encoding(name: str | None) -> Iterator[None]:
    """Read the files that are not UTF-8 or UTF-16 in this encoding, and not as Windows-1252."""
    try:
        "a".encode(name or "ascii")
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding {name}: unknown; give a name such as cp850, latin-9 or mac-roman"
        ) from None
    token, told = _stated.set(name or _stated.get()), _told.set(_told.get([]))
    try:
        yield
    finally:
        _stated.reset(token)
        _told.reset(told)


def current_encoding() -> str | None:
    """What `use_encoding` has been told, for a file that is read later."""
    return _stated.get()


@contextmanager
def explain_read_errors(path: Path) -> Iterator[None]:
    """Turn an `OSError` into an `InputError` that names `path`."""
    try:
        yield
    except OSError as error:
        raise unreadable(path, error) from None


def unreadable(shown: Path | str, error: OSError) -> InputError:
    return InputError(f"{shown}: cannot be read ({error.strerror})")


def read_bytes(path: Path) -> bytes:
    with explain_read_errors(path):
        limits.check_size(path.stat().st_size, str(path))
        return path.read_bytes()


def read_opening(path: Path, size: int) -> bytes:
    with explain_read_errors(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: is a folder, a pipe or a device; name a file")
        with path.open("rb") as file:
            return file.read(size)


def read_start(path: Path) -> str:
    """Enough of the text to tell its format by. What cannot be decoded is left out."""
    data = read_opening(path, 16_384)
    return data.decode(_encoding(data, is_cut=True), "ignore").removeprefix(BOM)


def read_text(path: Path) -> str:
    """The text exactly as stored: a BOM and carriage returns stay, since offsets count them."""
    return decode_text(read_bytes(path), path)


def read_lines(path: Path, *, keep_ends: bool = False) -> Iterator[str]:
    """Lines, one at a time. Unlike `str.splitlines`, U+2028 and form feeds end no line."""
    most, encoding = limits.MOST_LINE_CHARACTERS, file_encoding(path)
    with (
        explain_read_errors(path),
        path.open("rb") as raw,
        io.TextIOWrapper(raw, encoding, newline="") as file,
    ):
        try:
            for number, line in enumerate(iter(partial(file.readline, most + 1), ""), start=1):
                if len(line) > most:
                    raise InputError(
                        f"{path}, line {number}: is longer than the limit of {most:,} characters"
                    )
                if _is_mixed(line, encoding):
                    raise _not_text(path, f"line {number}")
                content = line.removeprefix(BOM) if number == 1 else line
                yield content if keep_ends else content.rstrip("\r\n")
        except UnicodeDecodeError as error:
            offset = raw.tell() - len(error.object) + error.start
            raise _not_text(path, f"byte {offset}") from None


def decode_text(data: bytes, shown: Path | str) -> str:
    """Decode bytes in the encoding that they seem to have. Errors call them `shown`."""
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
        return data.decode("utf-8") if _is_mixed(text, encoding) else text
    except UnicodeDecodeError as error:
        raise _not_text(shown, f"byte {error.start}") from None


def file_encoding(path: Path) -> str:
    """The encoding of a file that may be too large to hold. Under it, a BOM stays in the text."""
    opening = read_opening(path, _BLOCK_BYTES)
    with explain_read_errors(path), path.open("rb") as file:
        # Plain ASCII tells nothing, however much of it comes before the first accent.
        blocks = iter(partial(file.read, _BLOCK_BYTES), b"")
        telling = next((block for block in blocks if not block.isascii()), opening)
        return _encoding(telling + file.read(_BLOCK_BYTES), is_cut=bool(file.read(1)))


def _encoding(data: bytes, *, is_cut: bool = False) -> str:
    import chardet

    # Without a BOM, chardet misreads UTF-16 that is short or mostly digits. Its zero bytes tell.
    zeros = data[:400:2].count(0) - data[1:400:2].count(0)
    if abs(zeros) * 4 > len(data[:400]):
        return "utf-16-be" if zeros > 0 else "utf-16-le"
    # Unpadded, a note that starts with "BM" passes for a picture, and a last "à" for cut UTF-8.
    sample = b" " * data[:2].isascii() + data + b"  " * (not is_cut)
    match chardet.detect(
        sample, max_bytes=len(sample), include_encodings=_CANDIDATES, compat_names=False
    )["encoding"]:
        case "ascii" | "utf-8" | "utf-8-sig":
            return "utf-8"
        case "utf-16":
            return "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    if not _stated.get() and not _WINDOWS_LETTER.search(data):
        _warn_of_older_code_page(data)
    return _stated.get() or _WINDOWS


def _warn_of_older_code_page(data: bytes) -> None:
    from deid_audit.repair import misread_code_page

    pages = misread_code_page(data.decode(_WINDOWS, "replace"))
    if pages and pages[1] == _WINDOWS:
        warn_once([Notice("encoding_doubtful", encoding=pages[0])], _told.get([]))


def _is_mixed(text: str, encoding: str) -> bool:
    """Whether UTF-8 with a bad byte passed for Windows-1252, which would garble every accent."""
    return encoding == _WINDOWS and not _stated.get() and bool(_MOJIBAKE.search(text))


def _not_text(shown: Path | str, place: str) -> InputError:
    return InputError(
        f"{shown}: {place} is not valid text; the file is damaged, mixes encodings, or needs "
        "--encoding, since it is not UTF-8, UTF-16 or Windows-1252"
    )


def encodable(text: str) -> str:
    """Make each lone surrogate a space, which native tokenizers take. Offsets stay."""
    return LONE_SURROGATE.sub(" ", text)
