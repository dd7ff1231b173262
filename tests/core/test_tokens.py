import re

from deid_audit.core import token_bounds


def test_a_long_text_has_the_tokens_that_a_pattern_finds():
    text = "Begoña 𝐀𝐁😀NHC12, " * 9_000
    expected = [found.span() for found in re.finditer(r"\w+", text)]
    assert list(zip(*token_bounds(text), strict=True)) == expected
