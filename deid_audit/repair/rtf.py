"""RTF's escapes and control words. Only formatting goes: what may hold an identifier stays."""

import re

from deid_audit.repair import decoders
from deid_audit.repair.decoders import HEX
from deid_audit.repair.edits import Edits, replacing

_RTF = re.compile(
    r"\\(?:rtf1|(?:pard?|line|tab|plain|ulnone|[bi]0|(?:fs|cf|lang|uc)\d+)(?![A-Za-z])"
    r"|(?<=\{\\)(?:[bi]|ul|f\d+)[ \\])"
)
_QUOTED = re.compile(r"\\[\\nrt]")
_UNQUOTED = {"\\": "\\", "n": "\n", "r": "\r", "t": "\t"}
_SIGNS = {
    **{"~": " ", "_": "-", "-": "", "lquote": "‘", "rquote": "’", "ldblquote": "“"},
    **{"rdblquote": "”", "endash": "–", "emdash": "—", "bullet": "•"},
}
_NAMED = "|".join(name for name in _SIGNS if name.isalpha())
_NUMBERED = r"u-?\d{2,5}(?!\d) ?"
_OTHERS = rf"'{HEX}{{2}}|[~_-]|(?:{_NAMED})(?![a-z]) ?"
# A character's number is followed by what older readers show in its place, unless `\uc0` says no.
_CHARACTER = re.compile(rf"\\(?:{_NUMBERED}(?:(?:\\'3f)+|\\'{HEX}{{2}}|[^\\{{}}\s])?|{_OTHERS})")
_BARE_CHARACTER = re.compile(rf"\\(?:{_NUMBERED}\??|{_OTHERS})")
# Outside a document, only the forms that JSON cannot have.
_LONE_CHARACTER = re.compile(
    rf"\\u-?[1-9]\d{{2,4}} ?(?:\\'{HEX}{{2}}|\?)|\\u[1-3]\d\d(?!{HEX})[ A-Za-z]?"
    r"|\\u(?:22[4-7]a|23[2-5]e)"
)
_TABLES = (
    "fonttbl|colortbl|stylesheet|generator|listtable|listoverridetable|latentstyles|rsidtbl"
    "|themedata|colorschememapping|datastore|xmlnstbl|pict|expandedcolortbl|pgdsctbl"
)
_CONTROL = re.compile(
    rf"\{{(?:\\\*)?\\(?P<table>{_TABLES})(?![a-z])|(?P<literal>\\[\\{{}}])|\\\r?\n"
    r"|\{\\\*\\bkmk(?:start|end) (?:_GoBack|_Hlk\d+|OLE_LINK\d+)\}"
    r"|(?:\\(?P<word>(?:par|tab|line)(?=[A-Z])|[A-Za-z]{1,32})(?:-?\d{1,10})? ?|\\\*|[{}])"
    r"(?:\r?\n(?=[\\{}]))?"
    # Writers fold long lines, also inside a word.
    r"|(?<=[^\W\d_])\r?\n(?=[}áéíóúñ])|(?P<line>\r?\n)"
)
_TWO_WORDS = re.compile(r"[a-z]\r?\n[A-Z\d]|\w\r?\n[A-Z][a-z]")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
# The text of these stands apart from what follows their group.
_ASIDES = """title subject author operator company manager keywords doccomm fldinst bkmkstart
    bkmkend atnauthor""".split()  # noqa: SIM905
_BREAKS = "par line row sect page header footer footnote annotation"
_SPACES = {"tab": "\t", "cell": "\t", **dict.fromkeys([*_BREAKS.split(), *_ASIDES], "\n")}


def _is_rtf(text: str) -> bool:
    """Whether it is an RTF document, or a part of one."""
    return "\\" in text and bool(_RTF.search(text))


def json_quoting(text: str) -> Edits:
    """The backslashes and line ends of a document that was a string in JSON."""
    if "{\\\\rtf" in text:
        yield from replacing(_QUOTED, lambda escape: _UNQUOTED[escape[1]], text)


def characters(text: str) -> Edits:
    in_document = _BARE_CHARACTER if "\\uc0" in text else _CHARACTER
    is_json = "\\u00" in text
    return replacing(
        in_document if _is_rtf(text) and not is_json else _LONE_CHARACTER, _meant, text
    )


def _meant(escape: str) -> str:
    if escape[1] == "u":
        return decoders.rtf_character(escape)
    if escape[1] == "'":
        return decoders.windows_character(int(escape[2:], 16))
    return _SIGNS[escape[1:].rstrip()]


def controls(text: str) -> Edits:
    if not _is_rtf(text):
        return
    # Where a word processor wrote the document, a line's end means nothing.
    is_folded = "{\\fonttbl" in text
    done, is_aside = 0, False
    while control := _CONTROL.search(text, done):
        is_parting = control.start() > done and _TWO_WORDS.match(text, control.start() - 1)
        done = _group_end(text, control) if control["table"] else control.end()
        if control["literal"] or (control["line"] and (is_parting or not is_folded)):
            continue
        ends_aside = is_aside and control[0][0] == "}"
        is_aside = control["word"] in _ASIDES or (is_aside and not ends_aside)
        is_break = ends_aside or control[0] in ("\\\n", "\\\r\n")
        yield control.start(), done, "\n" if is_break else _SPACES.get(control["word"], "")


def _group_end(text: str, opening: re.Match[str]) -> int:
    """Where a table ends. One that is broken must not take the note's text with it."""
    depth = 1
    for brace in _BRACE.finditer(text, opening.end()):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.end() if text.find("}", brace.end()) >= 0 else opening.end()
        if text.startswith(
            ("\\par ", "\\pard", "\\par\\", "{\\fonttbl", opening[0]), brace.start()
        ):
            break
    return opening.end()
