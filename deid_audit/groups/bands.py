"""The bands that group ages, and the ages whose band is in doubt."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence, Set

from deid_audit.core import folded
from deid_audit.identifiers import Age, read_age

_LETTERED = re.compile(r"(.*[\d+])[ (:º]*([hmd])[.)]*", re.IGNORECASE)
_DICOM = re.compile(r"0\d\d[DWMY]")
_UNIT_LETTER = re.compile(r"\d ?[aysw]\b")
_UNIT_WORD = re.compile(r"\d ?(?:mes|month|sem|setm|week|dia|die|day|hor|hour)")
# Nobody counts an age in more hours, months or days.
_MOST = {"h": 96, "m": 36, "d": 366}
_MOST_MONTHS_OF_A_RANGE = 72


class AgeBands:
    """Bands of completed years, from the first age of each band after the one that starts at 0."""

    def __init__(self, starts: Sequence[int]) -> None:
        self._starts = [0, *starts]
        closed = zip(self._starts, starts, strict=False)
        self.names = [f"{first}-{after - 1}" for first, after in closed] + [f"{self._starts[-1]}+"]

    def band(self, age: Age) -> str | None:
        """None where the age could lie in either of two bands."""
        least, most = (bisect_right(self._starts, years) - 1 for years in age)
        return self.names[least] if least == most else None


def band_starts(bands: str | int | Sequence[int | str]) -> tuple[int, ...]:
    """From `18,45,65` or `0-17,18-44,45-64,65+`. Raises ValueError for anything else."""
    listed = str(bands).split(",") if isinstance(bands, str | int | float) else bands
    parts = [str(part).replace(" ", "") for part in listed]
    matches = [re.fullmatch(r"(\d{1,3})(?:-\d+|\+)?", part) for part in parts]
    firsts = [int(match[1]) for match in matches if match]
    starts = tuple(firsts[1:] if firsts[:1] == [0] else firsts)
    rising = starts and starts[0] > 0 and list(starts) == sorted(set(starts))
    spelled_right = all(part.isdigit() for part in parts) or parts == AgeBands(starts).names
    if not (all(matches) and rising and spelled_right):
        raise ValueError(
            "give rising ages such as 18,45,65, or bands from 0 with no gap or overlap, "
            "such as 0-17,18-44,45-64,65+"
        )
    return starts


def doubtful_ages(values: Set[str], bands: AgeBands, *, in_prose: bool = False) -> set[str]:
    """The values whose letter may be a sex (`70 M`, `45 H`), where that would change their band."""
    lettered = {
        value: (match[1], match[2])
        for value in values
        if (match := _LETTERED.fullmatch(value))
        and not _DICOM.fullmatch(value)
        and not re.search(r"\d ?[a-z]+\.? ?\d", folded(match[1]).replace(" a ", "-"))
        and not re.search(r"\b(?:an[oy]s?|mes(?:es)?|dias?)\b", folded(match[1]))
    }
    letters = {letter.lower() for _, letter in lettered.values()}
    # No coding of sex has both M and D.
    has_units = letters >= {"m", "d"} or any(_UNIT_LETTER.search(folded(each)) for each in values)
    # Beside `2 días`, `28 M` may be the mother, so words vouch only for small letters.
    has_words = any(_UNIT_WORD.search(folded(each)) for each in values)

    def is_unit(number: str, letter: str) -> bool:
        numbers = [float(each) for each in re.findall(r"\d+(?:\.\d+)?", number.replace(",", "."))]
        is_range = letter == "m" and len(numbers) > 1
        if max(numbers, default=0) > (
            _MOST_MONTHS_OF_A_RANGE if is_range else _MOST[letter.lower()]
        ):
            return False
        return has_units or (letter.islower() and (has_words or in_prose or "h" not in letters))

    return {
        value
        for value, (number, letter) in lettered.items()
        if not is_unit(number, letter) and len(_bands_of([value, number], bands)) > 1
    }


def _bands_of(values: Iterable[str], bands: AgeBands) -> set[str | None]:
    return {bands.band(age) for age in map(read_age, values) if age}
