"""Preparing an anonymized text for alignment, in which each placeholder becomes one sign."""

import re
import unicodedata
from functools import lru_cache

from deid_audit.anonymizers.alignment.respelling import respelled
from deid_audit.anonymizers.alignment.units import Units, spelling
from deid_audit.identifiers import MEDDOCAN_LABELS

# One sign for a whole placeholder, so that the [HOSPITAL] of a hidden "Hospital" is no leak.
_PLACEHOLDER = "\ue000"
MASK_SIGNS = f"*#█■▇●•·_?\ufffd{_PLACEHOLDER}"
# Masks made of letters or digits: XXXX, xxxx, NNNN and the zeros of a blurred postcode.
MASK_IN_WORD = re.compile(r"X+|xx+|\bx\b|([^\W\d_])\1{2,}|(?<=\d\d)([09])\2{2,}")
_BRACKETED = re.compile(r"[\[<{][\[<{]{0,2}\*{0,2}(/?[^\W\d_][\w /-]{0,60})\*{0,2}[\]>}]{1,3}")
_BARE_LABEL = re.compile(r"\b([A-Z]+(?:_[A-Z0-9]+)+)\b")
_UNDERSCORED = re.compile(r"_(?<=[A-Z]_)[A-Z0-9]")
_NUMBERING = re.compile(r"[_-]?(?<![\d ])\d{1,2}$")
_OTHER_LABEL_WORDS = """
    de apellido apellidos paciente medico persona fecha nacimiento direccion domicilio lugar ciudad
    localidad provincia postal codigo organizacion dni nie nhc email anonimizado oculto redacted
    name patient doctor person per date time age address street city country location loc
    organization org phone number misc phi unlabelled
"""
_LABEL_WORDS = frozenset(
    [*_OTHER_LABEL_WORDS.split(), *"_".join(MEDDOCAN_LABELS).lower().split("_")]
)


def normalize_anonymized(anonymized: str, original: Units) -> str:
    """Undo escapes and garbled accents, and write each placeholder as one sign."""
    text = respelled(anonymized, original)
    # Where everything was put in lower case, so were the masks and the labels.
    text = unicodedata.normalize("NFC", text.upper() if text.islower() else text)
    if _has_brackets(text):
        composed = (
            unicodedata.normalize("NFC", original.text) if _has_brackets(original.text) else ""
        )
        text = _with_placeholders(_BRACKETED, text, composed, original)
    if "_" in text and _UNDERSCORED.search(text):
        capitals = original.text.upper() if "_" in original.text else ""
        text = _with_placeholders(_BARE_LABEL, text, capitals, original)
    return text


def _has_brackets(text: str) -> bool:
    return "[" in text or "<" in text or "{" in text


def _with_placeholders(pattern: re.Pattern[str], text: str, source: str, original: Units) -> str:
    """Replace the labels, but for those that `source`, a form of the original, has too."""
    own = {spelling(match[1]) for match in pattern.finditer(source)}
    placeholders: dict[str, str] = {}

    def replace(match: re.Match[str]) -> str:
        label = match[1]
        if label not in placeholders:
            placeholders[label] = _placeholder(label, own, original)
        return placeholders[label] or match[0]

    return pattern.sub(replace, text)


def _placeholder(label: str, own: set[str], original: Units) -> str:
    """A word of the note stays, unless the whole is a well-known label: [PEDRO] hides nothing."""
    whole, words = _label_words(label)
    if whole in own or (whole not in _LABEL_WORDS and whole in original):
        return ""
    if _LABEL_WORDS.issuperset(words):
        return _PLACEHOLDER
    if not label.isupper():
        return ""
    return _PLACEHOLDER + "".join(f" {word} " for word in words if word in original)


@lru_cache(maxsize=1024)
def _label_words(label: str) -> tuple[str, list[str]]:
    """The spelling of the whole, and of each word but for a number at the end."""
    words = re.findall(r"[^\W_]+", _NUMBERING.sub("", label))
    return spelling(label), [spelling(word) for word in words]
