"""HTML's tags and RTF's control words. Only formatting goes: what may hold an identifier stays."""

import re

from deid_audit.anonymizers.repair import decoders
from deid_audit.anonymizers.repair.decoders import HEX
from deid_audit.anonymizers.repair.edits import Edits, replacing

_INLINE = "a|b|i|u|s|em|strong|span|font|sub|sup|mark|small|big|ins|wbr|o:p"
_BLOCK = "p|br|hr|div|li|ul|ol|tr|table|tbody|thead|h[1-6]|pre|html|head|body|blockquote"
_LOOKS = (
    "style|class|lang|xml:lang|dir|face|size|color|bgcolor|align|valign|width|height|border"
    "|colspan|rowspan|cellpadding|cellspacing"
)
_TAG = re.compile(
    rf"</?(?:(?P<inline>{_INLINE})|(?P<cell>td|th)|{_BLOCK})"
    rf"""(?:\s+(?:{_LOOKS})=(?:"[^"<>]*"|'[^'<>]*'|[\w#%-]+))*\s*/?>""",
    re.IGNORECASE,
)

_RTF = re.compile(
    r"\\(?:rtf1|(?:pard?|line|tab|plain|ulnone|[bi]0|(?:fs|cf|lang|uc)\d+)(?![A-Za-z])"
    r"|(?<=\{\\)(?:[bi]|ul|f\d+)[ \\])"
)
_DOUBLED = re.compile(r"\\\\")
_SIGNS = {
    **{"~": " ", "_": "-", "-": "", "lquote": "‘", "rquote": "’", "ldblquote": "“"},
    **{"rdblquote": "”", "endash": "–", "emdash": "—", "bullet": "•"},
}
_NAMED = "|".join(name for name in _SIGNS if name.isalpha())
_NUMBERED = r"u-?\d{2,5}(?!\d) ?"
_OTHERS = rf"'{HEX}{{2}}|[~_-]|(?:{_NAMED})(?![a-z]) ?"
# A character's number is followed by what older readers show in its place, unless `\uc0` says no.
_CHARACTER = re.compile(rf"\\(?:{_NUMBERED}(?:\\'{HEX}{{2}}|[^\\{{}}\s])?|{_OTHERS})")
_BARE_CHARACTER = re.compile(rf"\\(?:{_NUMBERED}|{_OTHERS})")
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
    r"|(?:\\(?P<word>[A-Za-z]{1,32})(?:-?\d{1,10})? ?|\\\*|[{}])(?:\r?\n(?=[\\{}]))?"
    # Writers fold long lines, also inside a word.
    r"|(?<=[^\W\d_])\r?\n(?=[}áéíóúñ])"
)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_BREAKS = """par line row sect page header footer footnote title subject author operator company
    manager keywords doccomm creatim fldinst fldrslt bkmkstart bkmkend atnauthor annotation"""
_SPACES = {"tab": "\t", "cell": "\t", **dict.fromkeys(_BREAKS.split(), "\n")}


def tags(text: str) -> Edits:
    for tag in _TAG.finditer(text):
        yield *tag.span(), "" if tag["inline"] else "\t" if tag["cell"] else "\n"


def _is_rtf(text: str) -> bool:
    """Whether it is an RTF document, or a part of one."""
    return "\\" in text and bool(_RTF.search(text))


def quoted_rtf(text: str) -> Edits:
    """The doubled backslashes of a document that was a string in JSON."""
    if "{\\\\rtf" in text:
        yield from replacing(_DOUBLED, lambda _: "\\", text)


def rtf_characters(text: str) -> Edits:
    in_document = _BARE_CHARACTER if "\\uc0" in text else _CHARACTER
    is_json = "\\u00" in text
    return replacing(
        in_document if _is_rtf(text) and not is_json else _LONE_CHARACTER, _meant, text
    )


def _meant(escape: str) -> str:
    if escape[1] == "u":
        return decoders.rtf_character(escape)
    if escape[1] == "'":
        return decoders.shown_in("cp1252")[int(escape[2:], 16)]
    return _SIGNS[escape[1:].rstrip()]


def rtf_controls(text: str) -> Edits:
    if not _is_rtf(text):
        return
    done = 0
    while control := _CONTROL.search(text, done):
        done = _group_end(text, control) if control["table"] else control.end()
        if not control["literal"]:
            is_break = control[0] in ("\\\n", "\\\r\n")
            yield control.start(), done, "\n" if is_break else _SPACES.get(control["word"], "")


def _group_end(text: str, opening: re.Match[str]) -> int:
    """Where a table ends. One that is broken must not take the note's text with it."""
    depth = 1
    for brace in _BRACE.finditer(text, opening.end()):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.end() if text.find("}", brace.end()) >= 0 else opening.end()
        if text.startswith(("\\par ", "\\pard", "\\par\\", "{\\fonttbl", "{\\pict"), brace.start()):
            break
    return opening.end()
