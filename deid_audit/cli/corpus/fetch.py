"""`deid-audit corpus fetch`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deid_audit.cli import flags
from deid_audit.cli.terminal import print_line
from deid_audit.core import InputError, listing


def command(
    name: Annotated[str, Argument(metavar="NAME", help="One of: meddocan.")],
    source: Annotated[
        Path | None,
        Option(
            "--from", metavar="PATH", help="The publishers' archive or folder, for offline use."
        ),
    ] = None,
    cache: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            envvar="DEID_AUDIT_CACHE",
            help="Keep it in DIR/NAME, not in your cache folder.",
        ),
    ] = None,
    seed: flags.Seed = 0,
    config: flags.Config = None,
) -> None:
    """Download a published corpus once, check it, and print where it is."""
    from deid_audit.formats import PUBLISHED, SPLITS, fetch

    if (corpus := PUBLISHED.get(name.lower())) is None:
        raise InputError(f"unknown corpus '{name}'; expected {listing(PUBLISHED)}")
    folder = fetch(
        corpus,
        cache and cache.expanduser(),
        source and source.expanduser(),
        lambda url: print(f"Downloading {url}", file=sys.stderr),
    )
    print_line(corpus.credit)
    print_line(f"Licence: {corpus.licence}")
    print_line(f"The notes match their digest, sha256:{corpus.sha256}")
    for split in SPLITS:
        print_line(f"{split}: {folder.absolute() / split}")
