"""Whether the letter after an age is its unit or the patient's sex: `70 M`, `45 H`, `30 D`."""

import re
from collections.abc import Iterable, Set

from deid_audit.core import folded
from deid_audit.groups.age import AgeBands, read_age

_LETTERED = re.compile(r"(.*[\d+])[ (:º]*([hmd])[.)]*", re.IGNORECASE)
_DICOM = re.compile(r"0\d\d[DWMY]")
_OTHER_UNIT = re.compile(r"\d ?(?:[aysw]\b|mes|month|sem|setm|week|dia|die|day|hor|hour)")
# Nobody counts an age in more hours, months or days.
_MOST = {"h": 96, "m": 36, "d": 366}
_MOST_MONTHS_OF_A_RANGE = 72


def doubtful_ages(values: Set[str], bands: AgeBands, *, in_prose: bool = False) -> set[str]:
    """The values of a column whose letter may be a sex, where that would change their band."""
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
    has_units = letters >= {"m", "d"} or any(_OTHER_UNIT.search(folded(each)) for each in values)

    def is_unit(number: str, letter: str) -> bool:
        numbers = [float(each) for each in re.findall(r"\d+(?:\.\d+)?", number.replace(",", "."))]
        is_range = letter == "m" and len(numbers) > 1
        if max(numbers, default=0) > (
            _MOST_MONTHS_OF_A_RANGE if is_range else _MOST[letter.lower()]
        ):
            return False
        return has_units or (letter.islower() and (in_prose or "h" not in letters))

    return {
        value
        for value, (number, letter) in lettered.items()
        if not is_unit(number, letter) and len(_bands_of([value, number], bands)) > 1
    }


def _bands_of(values: Iterable[str], bands: AgeBands) -> set[str | None]:
    return {bands.band(age) for age in map(read_age, values) if age}
