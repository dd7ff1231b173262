"""Downloading one file, within limits of size and time."""

from pathlib import Path
from typing import IO

from deid_audit.core import InputError
from deid_audit.io.limits import MEGABYTE, too_large

MOST_DOWNLOADED_BYTES = 512 * MEGABYTE

_TIMEOUT_SECONDS = 60


class _CappedFile:
    def __init__(self, file: IO[bytes], url: str) -> None:
        self._file, self._url = file, url
        self.flush = file.flush

    def write(self, chunk: bytes) -> None:
        if self._file.tell() + len(chunk) > MOST_DOWNLOADED_BYTES:
            raise too_large(self._url, MOST_DOWNLOADED_BYTES)
        self._file.write(chunk)


def download(url: str, target: Path) -> Path:
    """Save what `url` holds as `target`, and return that path."""
    import pooch

    downloader = pooch.HTTPDownloader(chunk_size=2**16, timeout=_TIMEOUT_SECONDS)
    with target.open("wb") as file:
        try:
            downloader(url, _CappedFile(file, url), None)
        except OSError as error:
            # The full message may hold a proxy's address and password.
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"HTTP {status}" if status else error.strerror or type(error).__name__
            raise InputError(
                f"{url}: cannot be downloaded ({cause}); download it elsewhere, and give the "
                "file as --from PATH"
            ) from None
    return target
