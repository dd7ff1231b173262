"""Whom or what the words before a name announce: the patient, a doctor, a street, a disease."""

from collections.abc import Sequence
from typing import Literal

from deid_audit.identifiers.known.context import Context
from deid_audit.identifiers.known.folding import Token
from deid_audit.identifiers.known.vocabulary import (
    any_names,
    beside_names,
    grammar_words,
    listed,
    looks_spanish,
)

# A `title` is `Sra.`, and a `field` is `Paciente:` or `Nombre:`.
Role = Literal["title", "field", "staff", "relative_name", "place", "eponym"]

_QUOTES = " \"«“'"
_AFTER_ABBREVIATION = (".", "/", "./", "/.", ".-")
# After these, a new clause may start.
_LOOSE = (",", "(", "\n", ",\n")
_SEVERAL_DOCTORS = ("dres", "dras", "drs", "doctores", "doctoras")
_SAINTS = ("san", "sant", "santa", "santo")


def role_of(context: Context) -> Role | None:
    role = _role_before(context)
    return (_role_after(context) or role) if role in (None, "title") else role


def _role_after(context: Context) -> Role | None:
    """The role that the words after a name give it.

    As in `Gil, nº col. 123`, `Gil (cardiólogo de guardia)`, `Gil (R2)`, `Luis, su marido, …`
    """
    after = context.after
    if after[after[0].key in ("n", "no", "num")].key in listed("licence_words"):
        return "staff"
    opening, has_article = after[0].gap.strip(" "), after[0].key in ("su", "el", "la")
    if opening != "(" and not (opening == "," and has_article):
        return None
    word, beyond = after[has_article : has_article + 2]
    is_closed = context.note.low.startswith(
        (")", " )") if opening == "(" else (",", ".", " ,", " ."), word.end
    )
    if word.key == "r" and beyond.key.isdigit() and len(beyond.key) == 1 and not beyond.gap:
        return "staff"
    # Without `su`, it may be the patient's own trade or sex: `Ana (enfermera)`, `Ana (mujer)`.
    if word.key in listed("staff"):
        is_on_duty = beyond.key == "de" and after[has_article + 2].key in listed("duties")
        is_post = has_article or word.key in ("adjunto", "adjunta", "mir")
        return "staff" if is_on_duty or (is_post and is_closed) else None
    is_kin = word.key in listed("relatives") and (word.key != "mujer" or after[0].key == "su")
    return "relative_name" if is_kin and is_closed else None


def _role_before(context: Context) -> Role | None:
    """Walk back over the rest of a longer name, as in `Dra. Ana de la Cruz`, to what leads it."""
    role: Role | None = None
    has_of = has_name = False
    for at, token in enumerate(context.before[:-1]):
        key, gap, earlier = token.key, token.gap.strip(_QUOTES), context.before[at + 1]
        # `El médico de Ana` is not Ana.
        is_owner = has_of and not has_name
        if ":" in gap:
            labelled = None if is_owner else _role_of_label(context, context.before[at:], has_name)
            return role if labelled is None or (at and labelled == "field") else labelled
        is_short = gap.strip() in _AFTER_ABBREVIATION and (len(key) == 1 or key in _abbreviations())
        if not (is_short or gap in ("", "-") or gap in _LOOSE):
            break
        if key in listed("staff_titles"):
            return role if is_owner or (gap == "," and context.is_subject) else "staff"
        if key in listed("titles"):
            if earlier.key in ("nuestra", "ntra"):
                return "place"
            if not at and _is_title(token, earlier):
                role = "title"
            continue
        if not at and gap == "(" and key in listed("patient_fields"):
            return "field"
        # The age of `tiene un hijo, Daniel, de 17 años` is the son's.
        is_subject = context.is_subject and not (context.has_age and earlier.key in ("un", "una"))
        if gap in _LOOSE and (is_subject or (gap == "\n" and not context.runs_on(token))):
            break
        if found := _person(token, earlier, is_owner) or _thing(context, token, earlier, is_owner):
            # `El ambulatorio del Sr. Gil` is not `calle Don Gil`.
            return role if role and has_of else found
        # `Su marido, el Sr. Gil, …`
        if role and at == 1 and key in ("el", "la") and "," in earlier.gap:
            is_kin = earlier.key in listed("relatives") and not context.is_subject
            return "relative_name" if is_kin else role
        is_listing = key == "y" or (gap == "," and token.written.istitle())
        if is_listing and any(each.key in _SEVERAL_DOCTORS for each in context.before):
            continue
        if key in ("de", "del", "la", "las", "los") or token.written in ("El", "i"):
            has_of = has_of or key in ("de", "del")
        elif has_of and "\n" in earlier.gap and looks_spanish(key) and key not in any_names():
            # `Revisión de Ana` opens a line, and owes nothing to the one above.
            break
        elif gap not in (",", "(") and (len(key) == 1) == is_short and context.may_be_name(token):
            has_name = True
        elif key not in listed("place_adjectives"):
            break
    return role


def _abbreviations() -> frozenset[str]:
    return listed("abbreviations", "short_titles")


def _role_of_label(context: Context, before: Sequence[Token], has_name: bool) -> Role | None:
    label = [before[0].key]
    for token in before[1:5]:
        if token.gap.strip(" /"):
            break
        label.append(token.key)
    if label[0] in listed("patient_fields"):
        return "field"
    # `Informe médico: Ana refiere…`
    if context.is_subject and not has_name and label[0] not in listed("staff_titles"):
        return None
    if not listed("staff", "staff_titles").isdisjoint(label) or label[0] == "por":
        return "staff"
    if not listed("relatives").isdisjoint(label):
        return "relative_name"
    if label[0] in listed("place_fields"):
        return "place"
    return None if listed("name_fields").isdisjoint(label[:3]) else "field"


def _is_title(token: Token, earlier: Token) -> bool:
    """Whether what is spelt as a title is one: not the end of `vitamina D.`, nor the verb `da`."""
    if token.key == "d":
        return "." in token.gap and (bool(earlier.gap.strip(" ")) or earlier.key in beside_names())
    return token.key != "da" or "ª" in token.written


def _opens_phrase(earlier: Token) -> bool:
    """Whether the word after this one is a noun: `la clínica`, but not `historia clínica`."""
    return earlier.key in grammar_words() or bool(earlier.gap.strip(" "))


def _person(token: Token, earlier: Token, is_owner: bool) -> Role | None:
    key = token.key
    if key == "por" and earlier.key in listed("staff_actions"):
        return "staff"
    if is_owner or (key == "mujer" and earlier.key != "su") or key == "contacto":
        return None
    if key in listed("relatives") or key.removesuffix("s") in listed("relatives"):
        return "relative_name"
    is_adjective = key in ("medico", "medica") and not _opens_phrase(earlier)
    return "staff" if key in listed("staff") and not is_adjective else None


def _thing(context: Context, token: Token, earlier: Token, is_owner: bool) -> Role | None:
    key, gap = token.key, token.gap.strip(" ")
    # `Al llegar al hospital María refiere…`
    ends_phrase = token is context.before[0] and context.is_subject and key not in _SAINTS
    if gap in (",", "(") or (ends_phrase and not token.written.istitle()):
        return None
    if key == "salud":
        return "place" if earlier.key == "de" and not (is_owner and context.is_subject) else None
    if key in listed("places") or (key == "c" and "/" in gap):
        return "place"
    if key in listed("own_places"):
        return "place" if not is_owner and _opens_phrase(earlier) else None
    is_their_ailment = key in listed("ailments") and context.starts_with_given_name
    return "eponym" if key in listed("eponym_heads") and not is_their_ailment else None
