"""Every message that the code and the templates mark for translation."""

import ast
from pathlib import Path

from jinja2 import Environment, nodes

import deid_audit
from deid_audit.report.language import message

PACKAGE = Path(deid_audit.__file__).parent
_ARGUMENTS = {"say": slice(0, 1), "message": slice(0, 1), "plural": slice(1, 3)}


def marked_messages():
    """Each message, and the files that hold it."""
    found = {}
    for path in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.glob("report/templates/*.html")]):
        source = path.read_text(encoding="utf-8")
        for text in _in_code(source) if path.suffix == ".py" else _in_template(source):
            found.setdefault(message(text), []).append(path.name)
    return found


def _in_code(source):
    if "deid_audit.report" not in source and "def say(" not in source:
        return
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) in _ARGUMENTS:
            for argument in call.args[_ARGUMENTS[call.func.id]]:
                assert not isinstance(argument, ast.JoinedStr), ast.unparse(call)
                is_choice = isinstance(argument, ast.IfExp)
                for each in (argument.body, argument.orelse) if is_choice else (argument,):
                    if isinstance(each, ast.Constant):
                        yield each.value


def _in_template(source):
    for call in Environment().parse(source).find_all(nodes.Call):
        if getattr(call.node, "name", None) in _ARGUMENTS:
            arguments = call.args[_ARGUMENTS[call.node.name]]
            yield from (each.value for each in arguments if isinstance(each, nodes.Const))
