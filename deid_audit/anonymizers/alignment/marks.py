"""What anonymizers write in place of text."""

import re
import unicodedata
from collections.abc import Set

from deid_audit.anonymizers.alignment.escapes import respelled
from deid_audit.anonymizers.alignment.units import Units, spelling
from deid_audit.identifiers import MEDDOCAN_LABELS

# One sign for a whole placeholder, so that the [HOSPITAL] of a hidden "Hospital" is no leak.
_PLACEHOLDER = "\ue000"
SIGNS = f"*#█■▇●•·_?\ufffd{_PLACEHOLDER}"
# Masks made of letters or digits: XXXX, xxxx, NNNN and the zeros of a blurred postcode.
IN_WORDS = re.compile(r"X+|xx+|\bx\b|([^\W\d_])\1{2,}|(?<=\d\d)([09])\2{2,}")

_BRACKETED = re.compile(r"[\[<{]{1,3}\*{0,2}(/?[^\W\d_][\w /-]{0,60})\*{0,2}[\]>}]{1,3}")
_BARE_LABEL = re.compile(r"\b([A-Z]+(?:_[A-Z0-9]+)+)\b")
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


def prepared(anonymized: str, original: Units) -> str:
    """With escapes and garbled accents undone, and each placeholder as one sign."""
    text = respelled(anonymized, original.text)
    # Where everything was put in lower case, so were the masks and the labels.
    text = unicodedata.normalize("NFC", text.upper() if text.islower() else text)
    vocabulary = set(original.keys)
    own = {spelling(m[1]) for m in _BARE_LABEL.finditer(original.text.upper())}
    own_in_brackets = {spelling(m[1]) for m in _BRACKETED.finditer(_composed(original.text))}
    text = _BRACKETED.sub(lambda m: _placeholder(m, own_in_brackets, vocabulary), text)
    return _BARE_LABEL.sub(lambda m: _placeholder(m, own, vocabulary), text)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _placeholder(match: re.Match[str], own: Set[str], vocabulary: Set[str]) -> str:
    """A word of the note stays, unless the whole is a well-known label: [PEDRO] hides nothing."""
    whole = spelling(match[1])
    if whole in own or (whole in vocabulary and whole not in _LABEL_WORDS):
        return match[0]
    words = [spelling(word) for word in re.findall(r"[^\W_]+", _NUMBERING.sub("", match[1]))]
    if _LABEL_WORDS.issuperset(words):
        return _PLACEHOLDER
    if not match[1].isupper():
        return match[0]
    return _PLACEHOLDER + "".join(f" {word} " for word in words if word in vocabulary)
