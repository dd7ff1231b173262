"""HTML's tags. Only formatting goes: what may hold an identifier stays."""

import re

from deid_audit.repair.edits import Edits

_INLINE = (
    "a|b|i|u|s|em|strong|span|font|sub|sup|mark|small|big|ins|del|strike|wbr|nobr|code|abbr|tt"
    r"|o:p|st1:\w+|w:sdt"
)
_BLOCK = (
    "p|br|hr|div|li|ul|ol|dl|dt|dd|tr|table|tbody|thead|tfoot|caption|col|colgroup|h[1-6]|pre|html"
    "|head|title|meta|body|blockquote|center|label|section|article|header|footer"
)
_ATTRIBUTE = re.compile(
    r"""\s+(?:(?P<name>[\w:-]+)=(?P<value>"[^"<>]*"|'[^'<>]*'|[\w#%-]+)|nowrap|noshade)"""
)
_TAG = re.compile(
    rf"</?(?:(?P<inline>{_INLINE})|(?P<cell>td|th)|{_BLOCK})(?:{_ATTRIBUTE.pattern})*\s*/?>"
    r"|(?P<unseen><style\b[^<>]*>\s*(?:<!--)?[^<]*</style>|<!doctype html[^<>]*>"
    r"|<!(?:--)?\s*(?:\[(?:end)?if[^<>]*|(?:start|end)fragment)?(?:--)?>)",
    re.IGNORECASE,
)
_OF_LOOKS = re.compile(r"(?i).*(?:style|class|colou?r)|face|lang|xml.*|charset|http-equiv")
# One word in lower case, as in `scope="col"`, or a short number.
_UNTELLING = re.compile(r"""["']?(?:[a-z]*\d{0,4}%?|_GoBack|_Hlk\d+|OLE_LINK\d+)["']?""")
_OF_TEXT = re.compile("(?i)title|value|content|data-.*")


def formatting(text: str) -> Edits:
    for tag in _TAG.finditer(text):
        if tag["unseen"] or not any(map(_may_identify, _ATTRIBUTE.finditer(tag[0]))):
            yield (
                *tag.span(),
                "" if tag["inline"] or tag["unseen"] else "\t" if tag["cell"] else "\n",
            )


def _may_identify(attribute: re.Match[str]) -> bool:
    name, value = attribute.group("name", "value")
    if not name or _OF_LOOKS.fullmatch(name):
        return False
    return bool(_OF_TEXT.fullmatch(name)) or not _UNTELLING.fullmatch(value)
