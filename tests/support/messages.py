"""Every message that the code and the templates mark for translation."""

import ast
import re
from pathlib import Path

from jinja2 import Environment, nodes

import deid_audit
from deid_audit.report.language import message

PACKAGE = Path(deid_audit.__file__).parent
_ARGUMENTS = {"say": slice(0, 1), "message": slice(0, 1), "plural": slice(1, 3)}
_WARNING = re.compile("(?<!filter)warning(?!s.filter)|notice|_caveats|unannotated|repairs")
_WARNING_PACKAGES = (
    "anonymizers",
    "auditing",
    "benchmarking",
    "core",
    "formats",
    "groups",
    "mitigation",
    "probing",
)
# Their warnings go to the terminal alone.
_NOT_STORED = ("base.py", "writing.py")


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


def stored_warning_clauses():
    """The fixed words of the warnings that a result can store.

    They are the strings in whatever is named like a warning, and the constants that it names.
    """
    found = {}
    for path in sorted(
        each for name in _WARNING_PACKAGES for each in (PACKAGE / name).rglob("*.py")
    ):
        if path.name in _NOT_STORED:
            continue
        tree = ast.parse(path.read_text(encoding="utf-8"))
        constants = {
            ast.unparse(node.targets[0]): node.value
            for node in tree.body
            if isinstance(node, ast.Assign)
        }
        for node in filter(_makes_a_warning, ast.walk(tree)):
            found |= dict.fromkeys(_strings(node, constants), path.name)
    return found


def _makes_a_warning(node):
    match node:
        case ast.Call(func=name) | ast.Assign(targets=[name]) | ast.AnnAssign(target=name):
            return _WARNING.search(ast.unparse(name).partition("(")[0])
        case ast.FunctionDef(name=name) | ast.keyword(arg=str(name)):
            return _WARNING.search(name)
    return False


def _strings(node, constants):
    match node:
        case ast.Raise() | ast.Expr(value=ast.Constant()):
            return
        case ast.Constant(value=str(text)):
            yield text
        case ast.Name(id=name) if name in constants:
            yield from _strings(constants[name], {})
    for child in ast.iter_child_nodes(node):
        yield from _strings(child, constants)
