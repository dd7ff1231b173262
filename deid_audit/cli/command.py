"""What every command does around its own work."""

from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from typer.core import TyperCommand, TyperOption

from deid_audit.core import warn
from deid_audit.io import claimed


class Command(TyperCommand):
    """Warns of a repeated flag that takes one value, and keeps other runs out of its `--out`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        warn(
            f"{flag.opts[0]} takes one value and was given {times} times; only the last is used"
            for flag, times in Counter(given).items()
            if times > 1 and isinstance(flag, TyperOption) and not flag.multiple
        )
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        out = ctx.params.get("out")
        with claimed(Path(out)) if out else nullcontext():
            return super().invoke(ctx)
