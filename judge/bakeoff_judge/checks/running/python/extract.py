"""Finds the program in a reply, and leaves out its example usage."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from bakeoff_judge.checks.reading.lazy import lazy
from bakeoff_judge.checks.reading.prose import fenced_blocks

MAX_CODE_CHARS = 100_000

_FILENAME = "<answer>"
_DEFINITION = lazy(
    r"^ *(?:(?:async )?def \w+ ?\(|class \w+[(:]|import \w|from [\w.]+ import |@\w)", re.M
)
_CODE_LINE = lazy(
    r"\s|[)\]}@]|(?:def|class|import|from|return|if|elif|else|for|while|try|except|with)\b|\w+ ?="
)
_ASIDE = lazy(r"alternativ|\balso\b|another|same result|equivalent", re.I)
_CORRECTION = lazy(r"\b(?:fix|correct|wrong|mistake|bug|final|updated|revised)", re.I)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

# Python warns of a "\d" in a plain string as it parses.
warnings.filterwarnings("ignore", module=_FILENAME)


def parse(code: str) -> ast.Module:
    try:
        return ast.parse(code, _FILENAME)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error)) from None


def require_valid(program: list[ast.stmt]) -> None:
    """Raises the syntax errors that parsing misses, such as a stray `break`. Runs nothing."""
    compile(ast.Module(program, []), _FILENAME, "exec")


class Task(NamedTuple):
    tests: str
    entry_point: str | None
    prelude: str


def find_program(task: Task, reply: str) -> list[ast.stmt]:
    """The prompt's code, then the reply's. Raises SyntaxError if the part that matters has one."""
    blocks = [
        block
        for language, block in fenced_blocks(reply)
        if language in ("", "python", "python3", "py") and block.strip()
    ]
    if not blocks or (reply.count("```") == 1 and _DEFINITION.search(reply.partition("```")[0])):
        blocks = [reply.partition("```")[0]]
    blocks = [block[:MAX_CODE_CHARS] for block in blocks[:20]]
    name = task.entry_point or r"\w+"
    defines = re.compile(rf"^ *(?:(?:async )?def|class) {name}\b|^{name} ?= ?lambda", re.M)
    if task.entry_point and task.prelude and not any(map(defines.search, blocks)):
        return _completed(task.prelude, blocks[0])
    program = _given(task.prelude)
    error = None
    defined = False
    for block in blocks:
        if defined and defines.search(block) and _is_aside(block, reply):
            continue
        defined = defined or bool(defines.search(block))
        try:
            program += _without_prose(block)
        except SyntaxError as failure:
            # A later version of the code replaces an earlier one, unless it was cut off.
            error = failure if defines.search(block) else error
            if error and block is blocks[-1] and reply.count("```") % 2 and len(blocks) > 1:
                error = None
        else:
            error = None if defines.search(block) else error
    if error:
        raise error
    return program


def _is_aside(block: str, reply: str) -> bool:
    """Whether a block is offered as one more way to do it, and not as a correction."""
    introduction = reply[: reply.rfind(block)].rpartition("```")[0].rstrip().rpartition("\n")[2]
    return bool(_ASIDE.search(introduction)) and not _CORRECTION.search(introduction)


def _given(prelude: str) -> list[ast.stmt]:
    for code in (prelude, f"{prelude}\n    pass"):
        try:
            return parse(code).body
        except SyntaxError:
            continue
    return []


def _completed(prelude: str, body: str) -> list[ast.stmt]:
    """A reply that is only the function's body, however it is indented."""
    body = body.strip("\n")
    indented = re.search(r"^ +\S", body, re.M)
    if indented and re.match(r"[A-Z][^\n=(]*[:.]\n", body):
        body = body[indented.start() :]
    bodies = (
        [body] if body.startswith((" ", "\t")) else [textwrap.indent(body, "    "), f"    {body}"]
    )
    errors = []
    for candidate in bodies:
        try:
            return _up_to_prose(f"{prelude.rstrip()}\n{candidate}")
        except SyntaxError as error:
            errors.append(error)
    raise errors[0]


def _without_prose(block: str) -> list[ast.stmt]:
    try:
        return parse(textwrap.dedent(block)).body
    except SyntaxError:
        start = _DEFINITION.search(block)
        if not start:
            raise
        # Constants may stand between the prose and the first definition.
        constant = re.search(r"^\w+ = ", block[: start.start()], re.M)
        return _up_to_prose(textwrap.dedent(block[(constant or start).start() :]))


def _up_to_prose(code: str) -> list[ast.stmt]:
    lines = code.split("\n")
    for _ in range(20):
        try:
            return parse("\n".join(lines)).body
        except SyntaxError as error:
            index = min((error.lineno or 1) - 1, len(lines) - 1)
            # The line at fault, or the unindented one that it hangs from.
            while index and not lines[index][:1].strip():
                index -= 1
            if not index or _CODE_LINE.match(lines[index]):
                raise
            resume = (i for i in range(index + 1, len(lines)) if re.match("def |class ", lines[i]))
            del lines[index : next(resume, len(lines))]
    return parse("\n".join(lines)).body


def needed_by(tests: ast.Module, program: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that the tests depend on. Demos, prompts for input and self-tests go."""
    setters: dict[str, list[ast.stmt]] = {}
    changed_by = {
        function.name: _free_names(function) & {n for s in function.body for n in bound_names(s)}
        for function in program
        if isinstance(function, ast.FunctionDef)
    }
    for statement in program:
        names = set(bound_names(statement))
        match statement:
            case ast.If(test=test) if "__name__" in _free_names(test):
                continue
            case ast.Expr(value=ast.Call(func=function, args=args)):
                # `fill_table()` and `heapify(queue)` set things up.
                if (called := getattr(function, "id", "")) != "print":
                    names |= changed_by.get(called, set())
                    names |= {arg.id for arg in args if isinstance(arg, ast.Name)}
        for name in names:
            setters.setdefault(name, []).append(statement)
    kept: set[ast.stmt] = set()
    pending = ["*", *(_free_names(tests) - _assigned(tests))]
    while pending:
        for statement in setters.pop(pending.pop(), ()):
            if statement not in kept:
                kept.add(statement)
                pending += _free_names(statement)
    return [statement for statement in program if statement in kept]


def bound_names(node: ast.AST) -> Iterator[str]:
    """The global names that a statement sets or may change."""
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            yield name
            return
        case ast.alias():
            yield (node.asname or node.name).partition(".")[0]
        case ast.Name(ctx=ast.Store()):
            yield node.id
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            yield from _free_names(node.value)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner))):
            yield from _free_names(owner)
    if not isinstance(node, _SCOPES + _COMPREHENSIONS):
        for child in ast.iter_child_nodes(node):
            yield from bound_names(child)


def _assigned(tests: ast.Module) -> set[str]:
    """Names that the tests set for themselves."""
    return {
        target.id
        for statement in tests.body
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        if isinstance(target, ast.Name) and target.id not in _free_names(statement.value)
    }


def _free_names(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id}
    # Annotations are never evaluated, so what only they import is not needed.
    hint = getattr(node, "annotation", None) or getattr(node, "returns", None)
    children = (child for child in ast.iter_child_nodes(node) if child is not hint)
    names = set[str]().union(*map(_free_names, children))
    if isinstance(node, _SCOPES + _COMPREHENSIONS):
        inner = list(ast.walk(node))
        local = {n.arg for n in inner if isinstance(n, ast.arg)}
        local |= {n.id for n in inner if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        shared = {name for n in inner if isinstance(n, ast.Global) for name in n.names}
        if isinstance(node, _SCOPES):
            shared |= set[str]().union(*map(_free_names, node.args.defaults))
        return (names - local) | shared
    return names
