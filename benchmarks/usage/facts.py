"""Finds call sites and their facts, in a corpus's files and in examples alike.

The facts of `json.dump(data, f, indent=2)` under `with open(path) as f:` are

    0, 1, indent    each slot that is filled; `*` and `**` stand for unpacking
    indent=2        each short literal, imported constant or builtin type; `...` has no value
    open()          each connected call

Two calls are connected when the result of one reaches the other's arguments or receiver, directly or through
one local variable, whose nearest definition above counts. A call is also connected to those in the header
of the block directly around it, and a call in a header to those in its block's first statement. However many
ways it is connected, a callee is one fact.
"""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field

from benchmarks.usage import syntax
from benchmarks.usage.names import Kind, Names

MAX_LITERAL_LENGTH = 20
BUILTIN_TYPES = {"bool", "bytes", "complex", "dict", "float", "int", "list", "object", "set", "str", "tuple"}


@dataclass(eq=False)
class Site:
    name: str
    kind: Kind
    call: ast.Call
    statement: ast.stmt
    function: int | None  # The first line of the function around the call.
    facts: set[str] = field(default_factory=set)

    def learn(self, others: Iterable["Site"]) -> None:
        self.facts.update(f"{other.name}()" for other in others if other.name)


def find_sites(tree: ast.Module) -> list[Site]:
    sites: list[Site] = []
    try:
        _Scope(Names(tree), sites, function=None).read_block(tree.body)
    except RecursionError:  # Generated code can chain thousands of operators.
        return []
    return sites


class _Scope:
    """Reads one module, class or function in source order, adding to `sites`."""

    def __init__(self, names: Names, sites: list[Site], function: int | None) -> None:
        self._names = names
        self._sites = sites
        self._function = function
        self._variables: dict[str, list[Site]] = {}

    def read_block(self, block: list[ast.stmt], heads: Iterable[Site] = (), *, top: bool = True) -> None:
        for statement in block:
            if syntax.is_inert(statement):
                continue
            if isinstance(statement, ast.Try | ast.TryStar):
                # `try` has no header of its own, so it does not part a block from the one it has.
                for inner in syntax.blocks(statement):
                    self.read_block(inner, heads, top=top and inner is statement.body)
            else:
                sites = self._read_header(statement)
                for site in sites:
                    site.learn(heads)
                for head in heads if top else ():
                    head.learn(sites)
                self._read_blocks(statement, sites)
            top = False

    def _read_header(self, statement: ast.stmt) -> list[Site]:
        self._statement = statement
        start = len(self._sites)
        match statement:
            case ast.Assign(targets=targets, value=value):
                self._assign(targets, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign([target], value)
            case ast.For(target=target, iter=value) | ast.AsyncFor(target=target, iter=value):
                self._assign([target], value)
            case _:
                self._read_all(syntax.header(statement))
        return self._sites[start:]

    def _read_blocks(self, statement: ast.stmt, heads: list[Site]) -> None:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            scope = _Scope(self._names, self._sites, statement.lineno)
            scope._declare(statement.args)
            scope.read_block(statement.body)
        elif isinstance(statement, ast.ClassDef):
            _Scope(self._names, self._sites, function=None).read_block(statement.body)
        else:
            for position, block in enumerate(syntax.blocks(statement)):
                self.read_block(block, () if position else heads)

    def _declare(self, parameters: ast.arguments) -> None:
        for node in ast.iter_child_nodes(parameters):
            if isinstance(node, ast.arg):
                self._variables[node.arg] = []

    def _assign(self, targets: list[ast.expr], value: ast.expr) -> list[Site]:
        start = len(self._sites)
        producers = self._read(value)
        # Only calls made right here, or a result would travel through any number of variables.
        direct = [site for site in self._sites[start:] if site in producers]
        for target in targets:
            self._bind(target, direct)
        return producers

    def _bind(self, target: ast.expr, producers: list[Site]) -> None:
        match target:
            case ast.Name(id=name):
                self._variables[name] = producers
            case ast.Tuple(elts=elements) | ast.List(elts=elements):
                for element in elements:
                    self._bind(element, producers)
            case ast.Starred(value=value):
                self._bind(value, producers)
            case _:
                self._read(target)

    def _read_all(self, nodes: Iterable[ast.AST]) -> list[Site]:
        return [site for node in nodes for site in self._read(node)]

    def _read(self, node: ast.AST) -> list[Site]:
        """Records the calls in an expression, and returns those whose results make up its value."""
        match node:
            case ast.Name(id=name):
                return self._variables.get(name, [])
            case ast.Constant():
                return []
            case ast.Call():
                return [self._read_call(node)]
            case (
                ast.NamedExpr(target=target, value=value)
                | ast.withitem(optional_vars=ast.expr() as target, context_expr=value)
            ):
                return self._assign([target], value)
            case ast.Lambda() | ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                outer, self._variables = self._variables, dict(self._variables)
                producers = self._read_nested(node)
                self._variables = outer
                return producers
        return self._read_all(ast.iter_child_nodes(node))

    def _read_nested(self, node: ast.expr) -> list[Site]:
        if isinstance(node, ast.Lambda):
            self._declare(node.args)
            self._read(node.body)
            return []
        children = list(ast.iter_child_nodes(node))
        for child in children:
            if isinstance(child, ast.comprehension):
                self._assign([child.target], child.iter)
                self._read_all(child.ifs)
        return self._read_all(child for child in children if isinstance(child, ast.expr))

    def _read_call(self, call: ast.Call) -> Site:
        kind, name = self._names.resolve(call.func, self._variables)
        site = Site(name, kind, call, self._statement, self._function)
        slots = [("*" if isinstance(node, ast.Starred) else str(i), node) for i, node in enumerate(call.args)]
        slots += [(keyword.arg or "**", keyword.value) for keyword in call.keywords]
        for slot, argument in slots:
            site.facts.add(slot)
            if value := self._value(argument):
                site.facts.add(f"{slot}={value}")
        producers = self._read_all([call.func, *(argument for _, argument in slots)])
        site.learn(producers)
        for producer in producers:
            producer.learn([site])
        self._sites.append(site)
        return site

    def _value(self, argument: ast.expr) -> str | None:
        match argument:
            case ast.Constant(value=value):
                short = value is not ... and len(repr(value)) <= MAX_LITERAL_LENGTH
                return repr(value) if short else None
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                magnitude = self._value(operand)
                return magnitude and f"-{magnitude}"
        kind, name = self._names.resolve(argument, self._variables)
        return name if kind is Kind.IMPORTED or (kind is Kind.BUILTIN and name in BUILTIN_TYPES) else None
