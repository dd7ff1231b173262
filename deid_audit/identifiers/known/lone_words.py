"""Whether one word of a known name, by itself, names a person where it stands."""

import re
from functools import cache
from itertools import takewhile

from deid_audit.identifiers.known.context import Context
from deid_audit.identifiers.known.folding import FoldedNote
from deid_audit.identifiers.known.roles import Role
from deid_audit.identifiers.known.spellings import (
    EXACT,
    NEAR,
    RIVAL,
    SHORT,
    SLIP,
    Part,
    is_respelling,
)
from deid_audit.identifiers.known.vocabulary import (
    any_names,
    beside_names,
    given_names,
    grammar_words,
    is_ordinary,
    is_verb,
    listed,
    looks_foreign,
    looks_spanish,
    particles,
)

_MAILBOX = re.compile(r"[\w.-]{0,40}@")
_OF = ("de", "del")
_BEFORE_A_NAME = frozenset({"a", "con", "de", "para", "segun", "por", "y", "que"})


def is_doubtful(note: FoldedNote, part: Part) -> bool:
    """Whether the word has another meaning that we know of, or is misspelt."""
    if part.how in (SLIP, NEAR, RIVAL):
        return True
    key, written = note.low[part.start : part.end], note.cased[part.start : part.end]
    if part.how == SHORT and (written[-1] == "ª" or key == "ma"):
        return False
    if key in listed("acronyms") and not written.istitle():
        return True
    is_special = key in listed("symbols", "eponyms", "towns") or key in particles()
    return is_special or is_ordinary(note.spelling(part.start, part.end))


def names_a_person(context: Context, part: Part, role: Role | None) -> bool:
    """Whether a lone word names the person.

    A doubtful word needs a capital in mid-sentence, or words that are said of a person.
    """
    note, previous, following = context.note, context.before[0], context.after[0]
    key, written = note.low[part.start : part.end], note.cased[part.start : part.end]
    spelling = note.spelling(part.start, part.end)
    is_word = is_ordinary(spelling) or (written.islower() and is_verb(spelling))
    if role == "title":
        return not (is_word and written.islower()) or _ends_phrase(context) or key in any_names()
    may_be_word = is_word or (part.how == SLIP and not written.istitle())
    if role == "field" and (not may_be_word or _fills_field(context, key)):
        return True
    # `Murphy negativo`, `Wei et al.`
    is_term = following.gap == " " and (following.key in listed("results") or following.key == "et")
    if is_term or _is_code(context) or (key in listed("acronyms") and _has_figure(context)):
        return False
    if part.how == EXACT and _is_announced(context, key, is_word):
        return True
    is_near = previous.gap in (" ", "\n")
    if is_near and previous.key == "en" and (is_word or not context.starts_with_given_name):
        return False

    # `Centro de Salud`, `5º día`
    is_counted = is_word and previous.key.isdigit() and previous.gap.strip(" ") == "°"
    if is_counted or (previous.key == "de" and key in listed("duties")):
        return False
    # Only a verb follows these.
    if is_near and previous.key in ("se", "le", "les", "me", "nos") and not written.istitle():
        return False

    has_article = is_near and previous.key in listed("articles")
    has_capital = written[0].isupper() and not written.isupper()
    is_acronym = written.isupper() and len(key) < 5 and not context.in_capitals
    if not (is_acronym or is_word or is_doubtful(note, part)):
        is_listed = key in any_names() and (len(key) > 3 or not written.islower())
        is_listed = is_listed or (looks_foreign(key) and not has_article)
        return has_capital or is_listed or (not has_article and _may_name(context, key))
    is_marked = has_capital and not context.opens_sentence
    is_seldom = key in listed("seldom_words")
    if has_article or (_has_value(context, is_marked and is_seldom) and not context.is_subject):
        return False
    if part.how == SLIP:
        return _is_misspelt_name(context, key, part.words[0], has_capital, is_marked)
    # `Se traslada a sala de curas`. People drop the capital of a given name, seldom of a surname.
    is_small = written.islower() and not note.is_lower_around(part.start)
    if is_small and is_word and key not in given_names():
        return False
    if _is_spoken_of(context, key, is_marked=is_marked, is_word=is_word):
        return True
    if key in listed("symbols", "calendar", "eponyms", "towns", "own_places"):
        return False
    if not is_marked:
        # `Rocío muy inquieta`, but not `Estrella macular`, `Esperanza de vida` or `Oficio: pastor`.
        is_placed = context.opens_sentence and ":" not in previous.gap
        is_placed = is_placed or (context.in_capitals and previous.key in ("a", "con", "que"))
        return is_seldom and is_placed and _ends_phrase(context) and following.key not in _OF
    # Not a heading's `Ojo Izquierdo`.
    return not is_near or previous.key in beside_names() or is_seldom


def _is_misspelt_name(
    context: Context, key: str, name: str, has_capital: bool, is_marked: bool
) -> bool:
    """Whether a word that is one slip from the name is meant as the name.

    Many words are one letter from a name: `pauta` from `Paula`, `Diarrea` from `Diarra`.
    """
    # Few are that near to a long name, or differ from one in sound or order alone.
    is_rare = len(key) > 7 or (len(key) > 5 and is_respelling(key, name))
    is_rare = is_rare and not looks_spanish(key)
    if is_verb(context.note.spelling(context.start, context.end)) and not context.is_subject:
        return False
    if has_capital and is_rare:
        return True
    if context.written.islower() and not context.note.is_lower_around(context.start):
        return False
    if has_capital or is_rare:
        return _is_spoken_of(context, key, is_marked=is_marked, is_word=not is_rare)
    return context.is_subject and context.opens_sentence


def _may_name(context: Context, key: str) -> bool:
    """Whether a word that no list has, with no capital of its own, is a name and no rare word."""
    previous = context.before[0]
    if context.is_subject or _is_spoken_of(context, key, is_marked=False, is_word=False):
        return True
    if context.written.isupper() and not context.in_capitals:
        return True
    if context.written.islower() and not context.note.is_lower_around(context.start):
        return False
    is_placed = previous.key in _BEFORE_A_NAME or bool(previous.gap.strip(" "))
    is_strange = key in any_names() or (len(key) > 2 and not looks_spanish(key))
    return is_placed and is_strange and _ends_phrase(context)


def _fills_field(context: Context, key: str) -> bool:
    """Whether a word after a field's label is the field's value.

    It is in `Paciente: Dolores.`, but not in `Informe del paciente: Dolores leves`.
    """
    if context.before[0].key not in listed("patient_fields"):
        return True
    is_alone = bool(context.after[0].gap.strip(" ")) or context.after[0].key in listed("headings")
    return is_alone and key not in listed("descriptions")


def _is_announced(context: Context, key: str, is_word: bool) -> bool:
    """Whether it follows `Pte.`, or a bed as on a ward's list: `Cama 214: Cruz, en ayunas`."""
    previous, written = context.before[0], context.written
    if written.islower() or key in listed("adverbs") or "\n" in previous.gap:
        return False
    has_stop = previous.gap.strip(" ") == "." and len(previous.key) == 3
    if previous.key in listed("patient_fields") and (previous.gap == " " or has_stop):
        # `PTE` is also `pendiente`, as in `PTE PLAZA`.
        is_plain = not is_word or key in listed("seldom_words")
        return is_plain or (written.istitle() and _ends_phrase(context))
    keys = [token.key for token in context.before[:4]]
    bed = next((key for key in keys if len(key) > 1 and not key.isdigit()), "")
    return bed in listed("beds") and bed != keys[0] and bool(context.after[0].gap.strip(" "))


def _has_figure(context: Context) -> bool:
    """Whether a figure follows, as in `Lin 22%` or `Ene-2019`: no age and no record number."""
    number, unit = context.after[:2]
    is_figure = number.key.isdigit() and len(number.key) < 5 and unit.key not in ("anos", "a")
    return is_figure and number.gap.strip(" ") in ("", ":", "-", "=")


def _is_code(context: Context) -> bool:
    """Whether it is part of an e-mail address or of `B12`, or the town after a postcode."""
    previous, following = context.before[0], context.after[0]
    is_glued = not (previous.gap and following.gap) and len(context.written) < 5
    is_town = len(previous.key) == 5 and previous.key.isdigit() and previous.gap == " "
    is_mailbox = previous.gap == "@" or bool(_MAILBOX.match(context.note.low, context.end))
    return is_glued or is_mailbox or (is_town and not context.is_subject)


def _has_value(context: Context, is_no_heading: bool) -> bool:
    """Whether a value or a colon follows, as in `Li 0,8`, `Cuello:` and `ANA +`."""
    following = context.after[0]
    sign = following.gap.strip(" ")[:1]
    if sign == ":":
        return not is_no_heading
    return sign in ("+", "=", "<", ">") or (following.key.isdigit() and not sign)


def _ends_phrase(context: Context) -> bool:
    """Whether no noun or adjective follows, as one does in `con su hija`."""
    following = context.after[0]
    is_free = following.key in grammar_words() or following.key in listed("verbs")
    return is_free or not context.runs_on(following)


def _is_spoken_of(context: Context, key: str, *, is_marked: bool, is_word: bool) -> bool:
    """Whether it is the subject of a person's verb, or the one who is told, seen or visited."""
    previous, earlier = context.before[:2]
    if previous.key in listed("patient_fields") and is_marked:
        return key not in listed("descriptions")
    if key in listed("descriptions", "clitics", "relatives") and not is_marked:
        # `Blanco refiere` opens with a name, and `Solo refiere` or `Varón, de 45 años` do not.
        if key in listed("clitics", "adverbs"):
            return False
        if previous.key not in ("a", "con", "de", "que") or context.opens_sentence:
            has_verb = context.after[0].gap == " " and context.after[0].key != "de"
            return has_verb and context.is_subject and context.opens_sentence
    if context.is_subject:
        opens_clause = bool(previous.gap.strip(" ")) or previous.key in listed("openers")
        if previous.key not in _OF and (opens_clause or is_marked or not is_word):
            return True
    is_plain = not is_word and previous.key == "a"
    if previous.gap not in (" ", "\n") or not (is_marked or is_plain or _ends_phrase(context)):
        return False
    if previous.key == "de":
        may_own = is_marked or not is_word
        if earlier.key in listed("affairs"):
            return may_own and (key not in listed("calendar") or context.is_subject)
        return earlier.key in listed("relatives", "kin_groups")
    if previous.key == "con":
        return earlier.key.startswith(_stems("talking")) or (
            earlier.key == "contacto" and not is_word
        )
    is_town = key in listed("towns", "own_places")
    if previous.key in ("a", "para") and is_marked and not is_town:
        is_time = key in listed("calendar") and (previous.key == "para" or earlier.key.isdigit())
        return not is_time and earlier.key not in listed("calendar")
    if previous.key == "a":
        stems = _stems("addressing") if is_town else _stems("addressing", "sending")
        clause = takewhile(lambda token: "." not in token.gap, context.before[1:4])
        return any(token.key.startswith(stems) for token in clause)
    return previous.key in listed("arrivals")


@cache
def _stems(*names: str) -> tuple[str, ...]:
    return tuple(listed(*names))
