import ast
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_our_own_imports_stand_at_the_top_of_each_file():
    late = {
        (path.name, node.module)
        for folder in ("orchestrator", "judge")
        for path in (ROOT / folder).rglob("*.py")
        for function in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
        for node in ast.walk(function)
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("bakeoff")
    }
    assert late == {("serve.py", "bakeoff.server.listening"), ("serve.py", "bakeoff.mcp.stdio")}
