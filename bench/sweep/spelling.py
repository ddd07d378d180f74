"""Other spellings of a row's expression: step by step, and as a function in Python.

The language of expressions is a subset of Python, so Python's own parser reads it.
"""

import ast
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from . import table

RESULT = "result"


def _makes_image(node: ast.AST, images: set[str]) -> bool:
    if isinstance(node, ast.Name):
        return node.id in images
    if isinstance(node, ast.Call):
        name = node.func.attr if isinstance(node.func, ast.Attribute) else ast.unparse(node.func)
        return table.groups()[name] != "Statistics"
    operators = ast.BinOp | ast.UnaryOp | ast.Compare
    operands = ast.iter_child_nodes(node)
    return isinstance(node, operators) and any(_makes_image(each, images) for each in operands)


class _Splitter(ast.NodeTransformer):
    """Replaces each operation that makes an image with a name, and lists it as a step."""

    def __init__(self, images: Iterable[str]) -> None:
        self.images = set(images)
        self.steps: dict[str, str] = {}
        self.assigned: dict[str, ast.expr] = {}

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Name):
            return self.assigned.get(node.id, node)
        self.generic_visit(node)
        if not _makes_image(node, self.images):
            return node
        name = f"step{len(self.steps)}"
        self.steps[name] = ast.unparse(node)
        self.images.add(name)
        return ast.Name(name)


def steps(expression: str, images: Iterable[str]) -> dict[str, str]:
    """An expression for each image on the way, by name. The last gives the result.

    A statistic that is an operand stays in the step that uses it.
    """
    splitter = _Splitter(images)
    for statement in ast.parse(expression).body:
        assert isinstance(statement, ast.Assign | ast.Expr)
        value = splitter.visit(statement.value)
        if isinstance(statement, ast.Assign):
            splitter.assigned[ast.unparse(statement.targets[0])] = value
        elif not isinstance(value, ast.Name):
            splitter.steps[RESULT] = ast.unparse(value)
    return splitter.steps


def function(expression: str, names: list[str], pf: ModuleType) -> Callable[..., Any]:
    """A function of the names and then `out`, as a user would write it: a direct call for one
    operation, and `pf.fuse` for more."""
    *assignments, last = (ast.unparse(statement) for statement in ast.parse(expression).body)
    parameters = ", ".join(names)
    call = ast.parse(last, mode="eval").body
    parts = [part for part in ast.walk(call) if _makes_image(part, set(names))]
    is_nested = any(part is not call and not isinstance(part, ast.Name) for part in parts)
    if isinstance(call, ast.Call) and not assignments and not is_nested:
        source = f"run = lambda {parameters}, out=None: {last[:-1]}, out=out)"
    else:
        body = "; ".join([*assignments, f"return {last}"])
        source = f"def chain({parameters}): {body}\nfused = fuse(chain)\n"
        source += f"run = lambda {parameters}, out=None: fused({parameters}, out=out)"
    scope = dict(vars(pf))
    exec(source, scope)
    run: Callable[..., Any] = scope["run"]
    return run
