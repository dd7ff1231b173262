"""A full GPU, as an error that says what to do."""

from collections.abc import Iterator
from contextlib import contextmanager

from deid_audit.core.errors import InputError

# Only torch's allocator has an error class for this. The driver and cuBLAS, which fail first on
# a card that other programs have filled, can be told by their words alone.
_SIGNS = ("out of memory", "_ALLOC_FAILED")

_USUAL_ADVICE = "free some, lower any --jobs, or set CUDA_VISIBLE_DEVICES=-1 to use the CPU"


@contextmanager
def gpu_memory_errors(
    advice: str = _USUAL_ADVICE, error: type[Exception] = InputError
) -> Iterator[None]:
    """Raise `error`, with the `advice`, if the GPU runs out of memory. Also a decorator."""
    try:
        yield
    except RuntimeError as cause:
        if not any(sign in str(cause) for sign in _SIGNS):
            raise
        raise error(f"the GPU ran out of memory; {advice}") from None
