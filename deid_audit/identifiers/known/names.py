"""Join the words of a known name into mentions, and keep those that name that person."""

import re
from collections.abc import Iterator, Sequence

from deid_audit.identifiers.known.context import Context
from deid_audit.identifiers.known.folding import FoldedNote, Stretch, Token
from deid_audit.identifiers.known.lone_words import is_doubtful, names_a_person
from deid_audit.identifiers.known.roles import role_of
from deid_audit.identifiers.known.spellings import (
    EXACT,
    INITIAL,
    NEAR,
    RIVAL,
    SHORT,
    SLIP,
    Part,
    Person,
)
from deid_audit.identifiers.known.vocabulary import (
    any_names,
    given_names,
    grammar_words,
    is_ordinary,
    listed,
)

_SPACE = r"(?: {1,12}| {0,2}\n {0,8})"
_PARTICLE = rf"(?:del?|las?|los|el|al|d[ao]s?|b[ei]n|v[ao]n|i|y)(?:{_SPACE}|-)"
_INITIAL = rf"(?:[a-z](?:\.a?{_SPACE}?|{_SPACE}|'))"
_JOINT = re.compile(
    rf"(?: ?,)?(?:{_SPACE}|[-'_/*^]| - |-\n)?(?:{_PARTICLE}){{0,2}}(?P<initials>{_INITIAL}{{0,2}})"
    rf"(?:, ?)?(?:{_PARTICLE}){{0,2}}"
)
_ONE_WORD = re.compile(r"\s(?:del?\s)?([^\W\d_]{2,20})(\.?)\s")
_CLOSE = re.compile(rf"\.?(?:{_SPACE}|['-])?")
# Here one name may go on, or another may start.
_BREAK = re.compile(r"[,\n]| y ")
_AFTER_MARIA = ("ª", "de", "del", "la", "las", "los")
_MOST_PARTS, _WIDEST_GAP = 12, 30
# By kind, the roles that make a name somebody else's.
_OTHERS = {
    "patient_name": ("staff", "relative_name"),
    "relative_name": ("staff", "field"),
    "staff": ("relative_name", "field", "title"),
}


def find_names(note: FoldedNote, person: Person) -> Iterator[Stretch]:
    for run in _runs(note, person, person.parts_in(note)):
        if found := _mention(note, person, run):
            yield found
            continue
        # `Vista por la Dra. Gil, Ana refiere…`
        for at in range(1, len(run)):
            if _BREAK.search(note.low, run[at - 1].end, run[at].start):
                yield from filter(None, (_mention(note, person, r) for r in (run[:at], run[at:])))
                break


def _runs(note: FoldedNote, person: Person, parts: Sequence[Part]) -> Iterator[list[Part]]:
    run: list[Part] = []
    for at, part in enumerate(parts):
        if run and not _continues(note, person, run, parts[at : at + _MOST_PARTS]):
            yield run
            run = []
        run.append(part)
    if run:
        yield run


def _continues(note: FoldedNote, person: Person, run: list[Part], rest: Sequence[Part]) -> bool:
    """Whether the first of the remaining parts belongs to the same mention as the run."""
    last, part = run[-1], rest[0]
    if part.start - last.end > _WIDEST_GAP or len(run) >= _MOST_PARTS:
        return False
    used = [word for each in run for word in each.words]
    if person.is_used_up(part, used):
        return False
    if note.cased[last.start].isupper() != note.cased[part.start].isupper():
        lower = part if note.cased[last.start].isupper() else last
        if lower.words[0] in person.core and is_doubtful(note, lower):
            return False
    gap = note.low[last.end : part.start]
    if gap == "." or (last.how == SHORT and gap.startswith(".")):
        gap = gap[1:]
    if gap == " ":
        return True
    if _BREAK.search(gap) and _starts_anew(note, person, run, rest):
        return False
    if joint := _JOINT.fullmatch(gap):
        return person.initials.issuperset(re.findall(r"[a-z]", joint["initials"].replace(".a", "")))

    # A contraction, or a middle name that the register lacks.
    between = _ONE_WORD.fullmatch(gap)
    if not between or between[1] in grammar_words():
        return False
    if person.abbreviated(between[1], used, has_stop=bool(between[2])):
        return True
    to_come = {w for each in rest if each.start - part.end < _WIDEST_GAP for w in each.words}
    return not between[2] and between[1] in given_names() and person.core <= {*used, *to_come}


def _starts_anew(note: FoldedNote, person: Person, run: list[Part], rest: Sequence[Part]) -> bool:
    """Whether a new mention starts after a comma or a line's end.

    It does if what follows says a word again, or the line ends a surname's field.
    """
    used, end = [word for part in run for word in part.words], rest[0].end
    for part in rest[1:]:
        if not note.low[end : part.start].isspace() or "\n" in note.low[end : part.start]:
            break
        if person.is_used_up(part, used):
            return True
        end = part.end
    is_new_line = "\n" in note.low[run[-1].end : rest[0].start] and not note.is_wrapped(run[-1].end)
    return is_new_line and note.before(run[0].start, 1)[0].key.startswith("apellido")


def _mention(note: FoldedNote, person: Person, run: list[Part]) -> Stretch | None:
    """The stretch of a run, with its initials and particles, if it names the person."""
    # Most runs are the `su` or the `al` of ordinary prose, and can be told at once.
    start, end = run[0].start, run[-1].end
    is_prose = note.low[start:end] in grammar_words() and note.cased[start].islower()
    if is_prose and not note.is_lower_around(start):
        return None
    sure = sum(part.how in (EXACT, SHORT) for part in run)
    while run and _is_stray(note, run[0], sure):
        run = run[1:]
    while run and _is_stray(note, run[-1], sure):
        run = run[:-1]
    if not run:
        return None
    run, context = _extended(note, person, run)
    role = role_of(context)

    spelt = {word for part in run if part.how not in (INITIAL, RIVAL) for word in part.words}
    is_whole = person.core <= spelt
    # A patient may be a doctor, or sign a consent.
    is_unique = (
        len(person.core) > 1 and is_whole and all(part.how not in (SLIP, NEAR) for part in run)
    )
    if role in ("place", "eponym") and not (is_unique and (role == "eponym" or context.is_subject)):
        return None
    is_anothers = role in _OTHERS[person.kind]
    if is_anothers and not (is_unique and not context.may_be_name(context.before[0])):
        return None
    # The register may lack a word of the name.
    is_theirs = not is_anothers and (is_whole or (role == "field" and person.opens(run[0])))
    if not is_theirs and context.is_in_longer_name(person.words):
        return None

    if role == person.kind:
        role = "title"
    main = [p for p in run if p.how != INITIAL and not person.core.isdisjoint(p.words)]
    if not main:
        # `Sr. Le`, where the register's `LE VAN MINH` looks as if it began with particles.
        return (context.start, context.end) if role == "title" and _is_alone(context) else None
    is_several = len(main) > 1 or any(part.how == INITIAL for part in run)
    if is_several and (role in ("title", "field") or _is_clear(context, main, is_whole)):
        return context.start, context.end
    return (context.start, context.end) if names_a_person(context, main[0], role) else None


def _is_alone(context: Context) -> bool:
    return not context.written.islower() and not context.may_be_name(context.after[0])


def _is_clear(context: Context, main: Sequence[Part], is_whole: bool) -> bool:
    """Whether several words are a name. `Pilar izquierdo` and `dolores de cabeza` are not."""
    note = context.note
    if not all(is_doubtful(note, part) for part in main):
        return True
    if all(note.cased[part.start].isupper() for part in main) and not context.in_capitals:
        return True
    first, last = (note.low[part.start : part.end] for part in (main[0], main[-1]))
    is_noun = first in grammar_words() or context.before[0].key in listed("articles")
    if context.before[0].key in listed("patient_fields") and not (
        is_noun or first in listed("descriptions")
    ):
        return True
    is_phrase = is_noun or last in listed("descriptions") or last in grammar_words()
    if (
        len(main) == context.written.count(" ") + 1
        and any_names() >= {first, last}
        and not is_phrase
    ):
        return True
    stands_alone = context.before[0].gap.strip(" ") and context.after[0].gap.strip(" ")
    is_short = len(context.written) < 7
    return is_whole and bool(len(main) > 2 or stands_alone or is_short or "," in context.written)


def _is_stray(note: FoldedNote, part: Part, sure: int) -> bool:
    """Whether a slip at a run's end is rather a word, or another person's name."""
    key = note.low[part.start : part.end]
    if part.how == RIVAL:
        return sure < 2 or key in given_names() or key not in any_names()
    if part.how == NEAR or (part.how == SLIP and is_ordinary(key)):
        return not sure or not note.cased[part.start : part.end].istitle()
    return False


def _extended(note: FoldedNote, person: Person, run: list[Part]) -> tuple[list[Part], Context]:
    """Add the particles, initials and contractions that stand at a run's ends."""
    before = note.before(run[0].start)
    while len(run) < _MOST_PARTS and (part := _leading(note, person, run, before)):
        run, before = [part, *run], note.before(part.start)
    after = note.after(run[-1].end)
    while len(run) < _MOST_PARTS and (part := _trailing(note, person, run, after[0])):
        run, after = [*run, part], note.after(part.end)
    return run, Context(note, run[0].start, run[-1].end, before, after)


def _leading(note: FoldedNote, person: Person, run: list[Part], before: list[Token]) -> Part | None:
    token, at = before[0], person.words.index(run[0].words[0])
    is_close = token.gap in (" ", "\n", "-", "'") or (len(token.key) == 1 and token.gap == ". ")
    if at and token.key == person.words[at - 1] and token.key not in person.core and is_close:
        return Part(token.start, token.end, (token.key,), EXACT)
    # `M.ª del Carmen`
    skipped = 0
    while skipped < 3 and before[skipped].written.lower() in _AFTER_MARIA:
        skipped += 1
    token, earlier = before[skipped : skipped + 2]
    if token.key[:1] not in person.initials or (skipped and token.key != "m"):
        return None
    if not _CLOSE.fullmatch(token.gap):
        return None
    # Not the end of `37 C.` or of `mg/l.`, nor the preposition `a`.
    is_tail = earlier.gap in ("", "°", "/") or (earlier.key.isdigit() and earlier.gap == " ")
    if len(token.key) == 1 and (is_tail or (token.key in "aeouy" and token.gap[:1] != ".")):
        return None
    part = _abbreviation(note, person, run, token)
    if part and token.key == "d":
        # The title, unless it is the initial of a given name.
        return part if part.words[0] in given_names() else None
    return part


def _trailing(note: FoldedNote, person: Person, run: list[Part], token: Token) -> Part | None:
    if token.key[:1] not in person.initials:
        return None
    gap = token.gap.removeprefix(".") if run[-1].how in (INITIAL, SHORT) else token.gap
    is_close = gap in (" ", ", ", "", "-") or (gap == "\n" and note.is_wrapped(run[-1].end))
    is_initial = note.low.startswith(".", token.end) or (
        token.key in person.words and token.key not in "aey"
    )
    if not is_close or (len(token.key) == 1 and not is_initial):
        return None
    return _abbreviation(note, person, run, token)


def _abbreviation(note: FoldedNote, person: Person, run: list[Part], token: Token) -> Part | None:
    is_label = token.key in listed("staff_titles", "places", "number_labels", "patient_fields")
    if is_label or token.written[0].isupper() == note.cased[run[0].start : run[-1].end].islower():
        return None
    used = [word for part in run for word in part.words]
    has_stop = note.low.startswith(".", token.end) or "ª" in token.written
    word = person.abbreviated(token.key, used, has_stop=has_stop)
    how = INITIAL if len(token.key) == 1 else SHORT
    return Part(token.start, token.end, (word,), how) if word else None
