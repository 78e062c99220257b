"""Tells a fault in the program from a gap in Monty."""

import ast
import builtins
import collections
import datetime
import decimal
import importlib
import re
import sys

from bakeoff_judge.checks.limits import require_pattern
from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.running.patterns import search

_PACKAGES = {
    *("numpy", "pandas", "scipy", "sympy", "regex", "dateutil", "sortedcontainers", "yaml"),
    *("networkx", "more_itertools", "typing_extensions", "pytest", "nltk"),
}
_TYPES: dict[str, object] = {
    **vars(collections),
    **vars(datetime),
    **vars(builtins),
    "Decimal": decimal.Decimal,
    "Match": re.Match,
    "Pattern": re.Pattern,
    "NoneType": type(None),
}
_PLAIN = r"(?:int|float|str|bool|list|tuple|dict|set|NoneType|function|range)"
_LAZY = r"(?:map|filter|\w*iterator)"
# Monty raises TypeError for much that it lacks, so only these messages are the program's fault.
_REAL_TYPE_ERROR = lazy(
    rf"(?:unsupported operand type\(s\) for [^:]+:|between instances of) '{_PLAIN}' and '{_PLAIN}'"
    rf"|^'{_PLAIN}' object (?:is not (?:iterable|callable|subscriptable)|cannot be interpreted)"
    r"|^'(?:str|tuple|int|NoneType|set)' object does not support item"
    rf"|^'{_LAZY}' object is not subscriptable|type '(?:{_PLAIN}|{_LAZY})' has no len"
    r"|can only concatenate|can't multiply sequence|indices must be|unhashable|non-iterable"
    rf"|argument of type '{_PLAIN}'|^sequence item \d|bad operand type for [^:]+: '{_PLAIN}'"
    r"|^ord\(\) expected|^(?:int|float)\(\) argument must be|must be (?:a )?real number"
    r"|requires string as left operand|must be str, not|not all arguments converted"
    r"|^expected str|can only join|can't sum strings|first arg must be str|define __round__"
    r"|^'dict_\w+' object is not subscriptable|^(?:len|list\.append|set\.add)\(\) takes"
)
_BAD_CALL = lazy(r"(?:[\w<>]+\.)*([\w<>]+)\(\) (?:missing|takes|got)")
_MONTY_SAYS = lazy(r"[Mm]onty|not (?:yet )?(?:support|implement)|too large to convert|pow\(\)")


class Gaps:
    """What in one program Monty may treat differently from CPython."""

    def __init__(self, program: list[ast.stmt]) -> None:
        nodes = [node for statement in program for node in ast.walk(statement)]
        self.defined = {n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)}
        self.names = {n.id for n in nodes if isinstance(n, ast.Name)}
        self.names |= {n.attr for n in nodes if isinstance(n, ast.Attribute)}
        self.generates = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes)
        self.mutates = any(map(_mutates, nodes))
        self.texts = {
            n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)
        }
        self.scanning_patterns = [
            str(n.args[0].value)
            for n in nodes
            if isinstance(n, ast.Call)
            and getattr(n.func, "attr", None) in ("findall", "finditer", "sub", "compile")
            and n.args
            and isinstance(n.args[0], ast.Constant)
        ]
        imported = {n.name for n in nodes if isinstance(n, ast.alias)}
        self.is_endless = self.generates or (
            bool(self.names & {"count", "cycle", "repeat"})
            and bool(imported & {"itertools", "count", "cycle", "repeat", "*"})
        )

    def explains(self, kind: str, message: str) -> bool:
        """Whether CPython might have run on where Monty raised this."""
        quoted: list[str] = re.findall(r"'([\w.]+)'", message)
        if kind == "AssertionError":
            return False
        if kind == "TypeError":
            call = _BAD_CALL.match(message)
            calls_own = call and call[1] in {*self.defined, "<lambda>"}
            return not (calls_own or _REAL_TYPE_ERROR.search(message))
        if kind == "NameError" and quoted:
            # Under test there is nobody to answer input().
            return quoted[0] in vars(builtins).keys() - {"input"} or quoted[0].startswith("__")
        if kind == "ModuleNotFoundError" and quoted:
            return quoted[0].partition(".")[0] in sys.stdlib_module_names | _PACKAGES
        if kind == "ImportError" and len(quoted) >= 2:
            return _module_has(quoted[1], quoted[0])
        if kind == "AttributeError" and len(quoted) >= 2:
            owner, name = quoted[:2]
            if message.startswith("module"):
                return _module_has(owner, name)
            if owner in self.defined:
                return name.startswith("__")
            real = _TYPES.get(owner.rpartition(".")[2])
            return real is None or hasattr(real, name)
        if kind in ("TimeoutError", "MemoryError"):
            return self.is_endless
        if kind == "ValueError" and "literal" in message:
            return not message.isascii()
        return kind in ("PatternError", "re.PatternError", "PermissionError") or bool(
            _MONTY_SAYS.search(message)
        )

    def silent(self, kind: str) -> str | None:
        """A feature that works differently in Monty, and so may have led to this kind of error."""
        if kind == "NameError":
            return None
        if special := self.defined & {"__bool__", "__len__"}:
            return f"the truth of an object with {min(special)}"
        # Running a generator early changes its values only if something is changed in place.
        if self.generates and (self.mutates or kind not in ("AssertionError", "TypeError")):
            return "lazy generators"
        if "re" in self.names:
            if any(map(_matches_nothing, self.scanning_patterns[:20])):
                return "empty matches of a pattern"
            ends = {text[-1:] for text in self.texts if len(text) > 1 and len(text.split()) < 9}
            if {"$", "\n"} <= ends:
                return "a $ that matches before a last line break"
        return "hasattr on built-in types" if "hasattr" in self.names else None


def _mutates(node: ast.AST) -> bool:
    match node:
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            return True
        case (
            ast.Expr(value=ast.Call(func=ast.Attribute()))
            | ast.Call(func=ast.Attribute(attr="pop"))
        ):
            return True
    return isinstance(node, ast.AugAssign | ast.Nonlocal | ast.Global)


def _matches_nothing(pattern: str) -> bool:
    try:
        return search(require_pattern(pattern), "") is not None
    except ValueError:
        return False


def _module_has(module: str, name: str) -> bool:
    # The name comes from the sandbox, so only these harmless modules are ever imported.
    known = ("math", "re", "collections", "itertools", "functools", "random", "datetime", "json")
    return module not in known or hasattr(importlib.import_module(module), name)
