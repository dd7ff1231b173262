"""Dates, and the doses of insulin that look like them."""

import re
from collections.abc import Iterator
from itertools import takewhile

from deid_audit.core import Span, folded
from deid_audit.identifiers import MONTHS

_DAY, _MONTH_NUMBER = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])"
_YEAR = r"(?:1\.?9|2\.?0)\d\d"
_CATALAN = "gener|febrer|març|maig|juny|juliol|agost|setembre|novembre|desembre"
_GALICIAN = "xaneiro|febreiro|maio|xuño|xullo|setembro|outubro|novembro|decembro"
_BASQUE = "(?:urtarril|otsail|martxo|apiril|maiatz|ekain|uztail|abuztu|irail|urri|azaro|abendu)a"
_MONTH = f"(?:{'|'.join(MONTHS)}|setiembre|{_CATALAN}|{_GALICIAN})"
_ANY_MONTH = rf"(?:{_MONTH}|(?:ene|feb|mar|abr|may|jun|jul|ago|sept?|set|oct|nov|dic)\.?)"
_ROMAN = "(?-i:I[VX]|VI{0,3}|XI{0,2}|I{1,3})"
_OF = "(?: de | d['’])"
_OF_YEAR = rf"(?:,? (?:del? )?(?:año )?|[/-]){_YEAR}"
_SHAPES = (
    rf"(?<!\d[/-]){_DAY}(?P<mark>[/.-]){_MONTH_NUMBER}(?P=mark)(?:{_YEAR}|(?P<short>\d\d))",
    rf"(?<!\d[/-]){_DAY} ?(?P<spaced>[/-]) ?{_MONTH_NUMBER} ?(?P=spaced) ?{_YEAR}",
    rf"{_YEAR}(?P<iso>[/.-]){_MONTH_NUMBER}(?P=iso){_DAY}",
    rf"{_DAY}(?P<dash>[/.-]?){_ANY_MONTH}(?P=dash)(?:{_YEAR}|\d\d)",
    rf"{_DAY}(?P<roman>[/.-]){_ROMAN}(?P=roman)(?:{_YEAR}|\d\d)",
    rf"(?:{_DAY}[º°]?(?:{_OF}| |[/-]))?{_ANY_MONTH}{_OF_YEAR}",
    rf"{_DAY}[º°]?{_OF}{_MONTH}",
    rf"{_MONTH} {_DAY}{_OF_YEAR}",
    rf"{_ANY_MONTH}[/-]\d\d(?![/-]\d)",
    rf"(?<![\d/])(?:0[1-9]|1[0-2])/{_YEAR}",
    rf"(?:{_YEAR}e?ko )?{_BASQUE}ren {_DAY}(?:e?an?)?|{_YEAR}e?ko {_BASQUE}n?",
    # The first day of `del 3 al 11 de mayo`.
    rf"(?:(?<=el )|(?<=días )|(?<=los )){_DAY}(?= (?:al|y|y el|hasta el) {_DAY}{_OF}{_MONTH})",
)
# Not in a longer number, nor in a word: but digits may be glued to one, and a time to a date.
_OPEN = r"(?:(?<!\w)|(?<=[^\W\d_]{2})(?=\d\d?[/-]\d\d?[/-]\d{4}|\d\d/\d\d/\d\d))(?<!\d[.,])"
_CLOSE = r"(?:(?!\w|[.,]\d)|(?=T\d\d:?\d\d)|(?<=[/-]\d{4})(?=[^\W\d_]{2}))"
# Most places are passed over at the first test.
_FIRST = r"(?=\d|\b[a-z][^\d\n]{2,22}\d)"
_DATE = re.compile(f"{_FIRST}{_OPEN}(?:{'|'.join(_SHAPES)}){_CLOSE}", re.IGNORECASE)

_INSULIN = (
    r"insulinas?|insulinoterapia|nph|actrapid|humalog|humulin\w*|novorapid|novomix|mixtard|apidra"
    r"|fiasp|lyumjev|lantus|levemir|toujeo|tresiba|abasaglar|insulatard|insuman|ryzodeg|aspart\w?"
    r"|lispro|glulisina|glargina|detemir|degludec"
)
# These give doses only where diabetes is spoken of.
_DOSE = "rapida|ultrarrapida|cristalina|bolos?|pauta|dosis|posologia|esquema"
# All that may stand between a drug and its doses. Any other word may announce a date.
_LINK = re.compile(
    f"{_INSULIN}|{_DOSE}|gotas|a|de|con|y|por|en|es|era|sc|subcutanea|regular|lenta|intermedia|mixta"
    r"|mix|(?:pre)?mezcla(?:da)?|bifasica|protamina|basal|prandial|humana|fija|actual|habitual"
    r"|previa|\w*pen|solostar|innolet|pluma|sol|iny|ui?|ml|unidades|segun|cada|horas|antes|las"
    r"|desayuno|almuerzo|comidas?|cena|des?|com?|cen?|al|[dc]|\d+"
)
_ANNOUNCES_DATE = re.compile(
    r"\b(?:el|del|al|desde|hasta|dia|fecha)\b[ :(]*$"
    r"|\b(?:fecha|inicio de|suspension|retirada|proxima|vacuna\w*|prueba|test"
    r"|(?:ultima|primera|segunda|tercera|\d[aª]) dosis|ultima insulina|cambio de (?!.* a ))"
    r"[^.,;\d]*$"
)
_OF_DIABETES = re.compile(r"\b(?:insulin|diabet|dm|gluc|nph)|(?:^|[.,] )rapida|pauta\W*$")
_AFTER_DOSES = re.compile(
    rf"(?i) ?(?:(?:u\.?i|uds?|unidades(?! transf)|mg|gotas|de (?:{_INSULIN}))\b"
    r"|u\b(?!\.\w|\.? de (?-i:[A-Z]))|\(?de?-co?-ce?\b|antes de (?:las|cada) comida|seg[uú]n gluc)"
)
# A date has a time after it, or heads an entry.
_AFTER_DATE = re.compile(r":| \d\d?:\d\d")
_REACH = 70


def dates(text: str) -> Iterator[Span]:
    for match in _DATE.finditer(text):
        if not (match["short"] and _is_doses(match)):
            yield Span(*match.span(), "DATE")


def _is_doses(match: re.Match[str]) -> bool:
    """Whether three small numbers are the units for breakfast, lunch and dinner: `18-6-16`."""
    if match["mark"] == "." or re.search(r"\b0\d", match[0]):
        return False
    text, start = match.string, match.start()
    line = re.sub(r":\s+", ": ", text[max(start - _REACH, 0) : start]).rpartition("\n")[2]
    before = folded(line)
    if _ANNOUNCES_DATE.search(before) or _AFTER_DATE.match(text, match.end()):
        return False
    if _AFTER_DOSES.match(text, match.end()):
        return True
    words = re.findall(r"[a-z]+|\d+", re.split(r"\. |;", before)[-1])
    linked = " ".join(takewhile(_LINK.fullmatch, reversed(words)))
    if re.search(rf"\b(?:{_INSULIN}|gotas)\b", linked):
        return True
    earlier = folded(text[max(start - 3 * _REACH, 0) : start])
    return bool(re.search(_DOSE, linked) and any(map(_OF_DIABETES.search, (before, earlier))))
