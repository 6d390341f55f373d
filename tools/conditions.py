"""Switch off each condition in some modules in turn, and list those that no test misses.

    python -m tools.conditions mvlib/data/read/*.py -- tests/data

A condition is the test of an `if` or a conditional expression, a filter in a comprehension, or one side of `and` or
`or`, or of `&` or `|` between masks. The tests run once to learn which of them meet each condition.
"""

import ast
import signal
import sys
from collections import defaultdict
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import pytest
from _pytest.runner import runtestprotocol

MOST_SECONDS = 20  # for one test, since a loop may no longer end

places: list[str] = []
met: set[int] = set()
switched_off: int | None = None


def switch(number: int, value: Any, neutral: bool) -> Any:
    """Stands around each condition. `neutral` is the value with which it has no effect."""
    is_mask = getattr(value, "ndim", 0) > 0
    has_effect = bool(np.any(value != neutral)) if is_mask else bool(value) != neutral
    if has_effect:
        met.add(number)
    if number != switched_off:
        return value
    if is_mask:
        return value | True if neutral else value & False
    return neutral


class Switches(ast.NodeTransformer):
    def __init__(self, path: Path) -> None:
        self.path = path

    def wrapped(self, node: ast.expr, neutral: bool) -> ast.expr:
        place = f"{self.path}:{node.lineno}: {ast.unparse(node)[:100]} is always {neutral}"
        inner = self.visit(node)
        places.append(place)
        arguments = [ast.Constant(len(places) - 1), inner, ast.Constant(neutral)]
        return ast.Call(ast.Name("__switch__", ast.Load()), arguments, [])

    def visit_If(self, node: Any) -> Any:
        test = self.wrapped(node.test, False)
        node.test = ast.Constant(None)
        self.generic_visit(node)
        node.test = test
        return node

    visit_IfExp = visit_If

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        node.iter = self.visit(node.iter)
        node.ifs = [self.wrapped(test, True) for test in node.ifs]
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        if isinstance(node.values[-1], ast.Constant | ast.Dict | ast.List):  # a default, as in `name or ""`
            return self.generic_visit(node)
        node.values = [self.wrapped(value, isinstance(node.op, ast.And)) for value in node.values]
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        sides = [node.left, node.right]
        joins_masks = any(isinstance(side, ast.Compare | ast.UnaryOp) for side in sides)
        if not (isinstance(node.op, ast.BitAnd | ast.BitOr) and joins_masks):
            return self.generic_visit(node)
        node.left, node.right = (self.wrapped(side, isinstance(node.op, ast.BitAnd)) for side in sides)
        return node


def add_switches(paths: list[Path]) -> None:
    """Have these files compiled with switches when they are imported."""
    plain_code = SourceFileLoader.get_code
    wanted = {path.resolve(): path for path in paths}

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        path = wanted.get(Path(loader.path).resolve())
        if path is None:
            return plain_code(loader, name)
        tree = Switches(path).visit(ast.parse(path.read_text(encoding="utf-8")))
        return compile(ast.fix_missing_locations(tree), loader.path, "exec")

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    vars(sys.modules["builtins"])["__switch__"] = switch


def run(test: pytest.Item) -> tuple[bool, float]:
    """Whether a test passes, and its time."""
    signal.alarm(MOST_SECONDS)
    reports = runtestprotocol(test, log=False, nextitem=None)
    signal.alarm(0)
    return not any(report.failed for report in reports), sum(report.duration for report in reports)


class Plugin:
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        global switched_off
        signal.signal(signal.SIGALRM, lambda *_: pytest.fail("It took too long."))
        tests_of: dict[int, list[tuple[float, pytest.Item]]] = defaultdict(list)
        for test in session.items:
            met.clear()
            passed, seconds = run(test)
            if not passed:
                print(f"\nLeft out, since it fails as it is: {test.nodeid}")
                continue
            for number in met:
                tests_of[number].append((seconds, test))
        unmissed = 0
        for number, place in enumerate(places):
            switched_off = number
            quickest_first = sorted(tests_of[number], key=lambda pair: pair[0])
            if all(run(test)[0] for _, test in quickest_first):
                print(place, flush=True)
                unmissed += 1
        print(f"{unmissed} of {len(places)} conditions can be switched off with every test passing.")
        return True


def main() -> None:
    split = sys.argv.index("--")
    add_switches([Path(name) for name in sys.argv[1:split]])
    pytest.main(["-q", "--tb=no", "-p", "no:cacheprovider", *sys.argv[split + 1 :]], plugins=[Plugin()])


if __name__ == "__main__":
    main()
