"""Command line: ``python -m corpora.sample_source [--seed N] [--out PATH]``."""

import argparse
import sys
from pathlib import Path

from corpora.sample_source.corpus import DEFAULT_SEED, build, to_jsonl

DEFAULT_OUT = Path(__file__).parent.parent / "sample" / "notes.jsonl"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m corpora.sample_source", description="Rebuild the sample corpus."
    )
    parser.add_argument("--seed", type=int, default=DEFAULT_SEED, help="default: %(default)s")
    parser.add_argument("--out", type=Path, default=DEFAULT_OUT, help="default: the committed file")
    args = parser.parse_args()
    records = build(args.seed)
    try:
        args.out.parent.mkdir(parents=True, exist_ok=True)
        args.out.write_bytes(to_jsonl(records))
    except OSError as error:
        parser.error(f"cannot write {args.out}: {error.strerror}")
    print(f"Wrote {len(records)} notes to {args.out}", file=sys.stderr)


if __name__ == "__main__":
    main()
