"""The digest of Python code without its comments, docstrings and messages."""

import ast
import hashlib
from collections.abc import Iterator

# The arguments of these calls are only ever shown to a person.
_MESSAGE_CALLS = ("warn", "progress")


def digest(tree: ast.AST) -> str:
    """Hash the code that can decide a result. The hash is the same under every version of Python."""
    return hashlib.sha256(ascii(_essence(tree)).encode()).hexdigest()


def _essence(node: object) -> object:
    if isinstance(node, list):
        return [_essence(item) for item in node if not _is_remark(item)]
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.Constant):
        return ("Constant", node.value)
    if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
        return ("Raise", _essence(node.exc.func))
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func) if isinstance(node.func, ast.Name) else ""
        if name in _MESSAGE_CALLS or name.endswith("Error"):
            return ("Message", name)
        if name == "print" and not any(_writes_a_file(keyword) for keyword in node.keywords):
            return ("Print", [_essence(call) for argument in node.args for call in _calls(argument)])
        if name == "Field":
            node = ast.Call(node.func, node.args, [k for k in node.keywords if k.arg != "description"])
    # Later versions of Python add fields, which are empty in code that earlier ones can read.
    fields = [(name, _essence(value)) for name, value in ast.iter_fields(node)]
    return (type(node).__name__, [(name, value) for name, value in fields if value not in (None, [])])


def _is_remark(node: object) -> bool:
    """A docstring, or imports that only a type checker reads."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    return isinstance(node, ast.If) and _is_for_type_checkers(node)


def _is_for_type_checkers(node: ast.If) -> bool:
    return isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING" and not node.orelse


def _writes_a_file(keyword: ast.keyword) -> bool:
    return keyword.arg == "file" and ast.unparse(keyword.value) != "sys.stderr"


def _calls(node: ast.AST) -> Iterator[ast.Call]:
    """The outermost calls in an expression. A stage may do its work inside `print(...)`."""
    if isinstance(node, ast.Call):
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from _calls(child)
