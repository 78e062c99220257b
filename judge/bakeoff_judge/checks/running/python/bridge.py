"""Rewrites common Python that Monty lacks into Python that it has.

The rewritten code calls the functions of `support.txt`, which run inside the sandbox too.
"""

import ast
import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

SUPPORT = files(__package__).joinpath("support.txt").read_text(encoding="utf-8")

_SUPPORTED = set(re.findall(r"^(?:def )?(_\w+)", SUPPORT, re.M))
_TYPES = {"str": str, "list": list, "dict": dict, "set": set, "int": int, "float": float}
_METHODS = {name for kind in _TYPES.values() for name in dir(kind) if name[0] != "_"} - {
    "real", "imag", "numerator", "denominator",
}  # fmt: skip
_CLASS_METHODS = {"fromkeys", "from_bytes", "fromhex", "maketrans"}
_ITERATORS = {"zip", "reversed", "enumerate"}
_ABSENT_MODULES = {"string", "heapq", "operator"}


def bridge(statements: list[ast.stmt]) -> str:
    module = ast.Module(statements, [])
    return ast.unparse(ast.fix_missing_locations(_Bridge(module).visit(module)))


def _fill(template: str, **parts: ast.AST) -> Any:
    """The template's one statement, or its expression, with each upper-case name replaced."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return parts.get(node.id, node)

    statement = Filler().visit(ast.parse(template).body[0])
    return statement.value if isinstance(statement, ast.Expr) else statement


def _is_replaced(module: str | None, name: str) -> bool:
    return f"_{module}_{name}" in _SUPPORTED


def _returns(node: ast.AST) -> Iterator[ast.Return]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return):
            yield child
        elif not isinstance(child, ast.FunctionDef):
            yield from _returns(child)


class _Bridge(ast.NodeTransformer):
    def __init__(self, module: ast.Module) -> None:
        self.rebound = {
            getattr(node, "id", None) or getattr(node, "arg", None) or getattr(node, "name", None)
            for node in ast.walk(module)
            if isinstance(node, ast.arg | ast.FunctionDef)
            or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
        }
        self.types = _TYPES.keys() - self.rebound
        self.modules: dict[str, str] = {}
        self.yields = False

    def visit_Import(self, node: ast.Import) -> ast.AST:
        self.modules |= {alias.asname or alias.name: alias.name for alias in node.names}
        node.names = [alias for alias in node.names if alias.name not in _ABSENT_MODULES]
        return node if node.names else ast.Pass()

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.AST]:
        return [
            _fill(f"{alias.asname or alias.name} = _{node.module}_{alias.name}")
            if _is_replaced(node.module, alias.name)
            else ast.ImportFrom(node.module, [alias], node.level)
            for alias in node.names
        ]

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        """`key=str.lower` and `key=counts.get`: Monty can call a method but not pass it on."""
        owner = node.value.id if isinstance(node.value, ast.Name) else ""
        if module := self.modules.get(owner):
            if _is_replaced(module, node.attr):
                return ast.Name(f"_{module}_{node.attr}")
            if module not in _ABSENT_MODULES or (owner in self.rebound and node.attr in _METHODS):
                return node
            return _fill(f"_lacks('{module}.{node.attr}')")
        self.generic_visit(node)
        if node.attr not in _METHODS - _CLASS_METHODS or not isinstance(node.ctx, ast.Load):
            return node
        call = f"lambda _o, *_a, **_k: _o.{node.attr}(*_a, **_k)"
        if owner in self.types:
            return _fill(call)
        return _fill(f"_method(X, lambda _o: _o.{node.attr}, {call})", X=node.value)

    def visit_Call(self, node: ast.Call) -> Any:
        function = node.func
        owner = getattr(getattr(function, "value", None), "id", None)
        if isinstance(function, ast.Attribute) and owner not in (*self.modules, *self.types):
            # A method that is called at once needs no bridge; its owner may.
            node.func = function.value
            self.generic_visit(node)
            function.value, node.func = node.func, function
        else:
            first = node.args[0] if node.args else None
            name = getattr(function, "id", "")
            if name in {"any", "all", "next"} - self.rebound and isinstance(
                first, ast.GeneratorExp
            ):
                return self._lazily(name, first, node.args[1:])
            self.generic_visit(node)
        match node:
            case ast.Call(func=ast.Attribute(attr="maketrans", value=ast.Name(id="str"))):
                node.func = ast.Name("_maketrans")
            case ast.Call(func=ast.Attribute(attr="translate", value=text), args=[table]):
                return _fill("_translate(X, Y)", X=text, Y=table)
            case ast.Call(func=ast.Name(id="list" | "tuple"), args=[items]):
                node.args = [_fill("_in_hash_order(X)", X=items)]
            case ast.Call(func=ast.Name(id=builtin)) if builtin in _ITERATORS - self.rebound:
                node.func = ast.Name(f"_{builtin}")
        return node

    def _lazily(self, name: str, items: ast.GeneratorExp, default: list[ast.expr]) -> Any:
        """Monty runs a generator expression to its end; these three must stop early."""
        self.generic_visit(items)
        default = [self.visit(argument) for argument in default]
        if any(isinstance(node, ast.NamedExpr) for node in ast.walk(items)):
            return ast.Call(ast.Name(name), [items, *default], [])
        loops = items.generators
        source, loops[0].iter = loops[0].iter, _fill("[_item]")
        call = _fill(f"_{name}(X, lambda _item: Y)", X=source, Y=ast.ListComp(items.elt, loops))
        call.args += default
        return call

    def visit_Delete(self, node: ast.Delete) -> Any:
        self.generic_visit(node)
        statements: list[ast.AST] = []
        for target in node.targets:
            match target:
                case ast.Subscript(slice=ast.Slice(step=None)):
                    statements.append(ast.Assign([target], _fill("[]")))
                case ast.Subscript(value=items, slice=key) if not isinstance(key, ast.Slice):
                    statements.append(ast.Expr(_fill("X.pop(Y)", X=items, Y=key)))
                case ast.Name():
                    statements.append(ast.Pass())
                case _:
                    return node
        return statements

    def visit_Expr(self, node: ast.Expr) -> Any:
        self.generic_visit(node)
        if not isinstance(node.value, ast.Yield | ast.YieldFrom):
            return node
        self.yields = True
        method = "append" if isinstance(node.value, ast.Yield) else "extend"
        return ast.Expr(_fill(f"_yielded.{method}(X)", X=node.value.value or ast.Constant(None)))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """A generator becomes a function that gathers all its values at once."""
        outer, self.yields = self.yields, False
        self.generic_visit(node)
        if self.yields:
            node.body = [_fill("_yielded = []"), *node.body, ast.Return()]
            for statement in _returns(node):
                statement.value = _fill("iter(_yielded)")
        self.yields = outer
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        """Keeps what the program catches: it may be a gap in Monty, and explain a wrong result."""
        self.generic_visit(node)
        node.type = node.type or ast.Name("BaseException")
        node.name = node.name or "_error"
        node.body.insert(0, ast.Expr(_fill(f"_note({node.name})")))
        return node
