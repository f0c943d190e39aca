"""The digest of Python code without its comments, docstrings and messages."""

import ast
import hashlib


def digest(tree: ast.AST) -> str:
    """Hash the code that can decide a result. The hash is the same under every version of Python."""
    return hashlib.sha256(ascii(_essence(tree)).encode()).hexdigest()


def _essence(node: object) -> object:
    """Return a syntax tree as nested lists, without what is only ever shown to a person."""
    match node:
        case list():
            return [essence for essence in map(_essence, node) if essence != "Docstring"]
        case ast.Expr(ast.Constant()):
            return "Docstring"
        case ast.Constant(value):
            return "Constant", value
        case ast.Raise(ast.Call(error)):
            return "Raise", _essence(error)
        case ast.Call(ast.Name(name)) if name in ("warn", "progress") or name.endswith("Error"):
            return "Message", name
        case ast.Call(ast.Name("print"), arguments, keywords) if not any(map(_names_a_file, keywords)):
            # A stage may do its work inside `print(...)`.
            calls = [part for argument in arguments for part in ast.walk(argument) if type(part) is ast.Call]
            return "Print", _essence(calls)
        case ast.Call(ast.Name("Field"), arguments, keywords):
            return "Field", _essence([*arguments, *(k for k in keywords if k.arg != "description")])
        case ast.AST():
            # Later versions of Python add fields, which are empty in code that earlier ones can read.
            fields = [(name, _essence(value)) for name, value in ast.iter_fields(node)]
            return type(node).__name__, [(name, value) for name, value in fields if value not in (None, [])]
    return node


def _names_a_file(keyword: ast.keyword) -> bool:
    return keyword.arg == "file" and ast.unparse(keyword.value) != "sys.stderr"
