"""Analyse a whole module: its definitions, and the units that they open.

A body is walked only after the unit around it is complete, because a function may use names bound below it.
"""

from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from idiomary.languages.python.containers import ALIAS
from idiomary.languages.python.exports import exported_names
from idiomary.languages.python.functions import Function, FunctionWalker
from idiomary.languages.python.parsing import BODY, NAME, VALUE, handles, parse
from idiomary.languages.python.scopes import Scope
from idiomary.sast import labels, slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.graph import Analysis, Definition
from idiomary.sast.references import arguments_of, class_of, last_word
from idiomary.sast.scopes import Binding
from idiomary.sast.walking import DECORATOR, SUBCLASS
from idiomary.sources import NO_TARGETS


def analyse(text: str, module: str, path: str = "", targets: Mapping[str, str] = NO_TARGETS) -> Analysis:
    """Parse one module. Broken code is read as far as it can be."""
    source = text.encode()
    tree = parse(source)
    is_package = path.rpartition("/")[2] == "__init__.py"
    walker = _ModuleWalker(source, module, module if is_package else module.rpartition(".")[0])
    return walker.analysis(tree)


class _ModuleWalker(FunctionWalker):
    def __init__(self, source: bytes, module: str, package: str) -> None:
        super().__init__(source, Scope(module, None, (0, len(source))), package)
        self._nested: list[tuple[Syntax, Callable[[], None]]] = []  # the bodies that this unit defines

    def module(self, tree: Syntax) -> None:
        self.block(tree, 0, slots.BODY)
        self.scope.widen(0)
        self._export()
        self.outline.exports = exported_names(self.source, tree)
        pending: deque[Callable[[], None]] = deque()
        while self._nested or pending:
            for definition, walk in self._nested:
                # Functions that set globals go first, so that those that read them know what they hold.
                sets_globals = self.source.find(b"global ", *definition.byte_range) >= 0
                (pending.appendleft if sets_globals else pending.append)(walk)
            self._nested.clear()
            pending.popleft()()
        for name, origins in self.attributes.items():
            self.outline.values[name] = sorted({*self.outline.values.get(name, []), *origins} - {""})
        self.declare_arguments()
        for reference in self.forward_references:
            self.refer(*reference)

    def _unit(self, definition: Syntax, root: int, scope: Scope) -> None:
        """Walk a function's or a class's body."""
        self.scope = scope
        parameters = {name: binding.origin for name, binding in scope.bindings.items()}
        growing: list[list[Any]] = [self.rows, self.calls, self.other_uses, self.definitions]
        growing += [self.forward_references, self.private_calls]
        lengths = list(map(len, growing))
        body = definition.child_by_field_id(BODY)
        self.block(body, root, slots.BODY)
        scope.widen(0)
        # A docstring that is all of a body counts.
        if len(self.rows) == lengths[0] and body.named_child_count:
            self.collapse(body.named_children[0], root, slots.BODY)
        if misread := scope.misread():
            for each, length in zip(growing, lengths, strict=True):
                del each[length:]
            self._nested.clear()
            while next(reversed(self.header_ends)) >= lengths[0]:
                self.header_ends.popitem()
            scope.bindings = {name: Binding(origin) for name, origin in parameters.items()}
            scope.bindings.update((name, Binding()) for name in misread)
            scope.outer_reads, scope.results, scope.yields = {}, set(), set()
            self._unit(definition, root, scope)

    def _export(self) -> None:
        """Add the names of the finished module or class to the outline."""
        for name, binding in self.scope.bindings.items():
            qualified = f"{self.scope.name}.{name}"
            if binding.origin != qualified:
                known = binding.origin and not binding.disputed
                self.outline.values[qualified] = [binding.origin] if known else []
                if known and not self.scope.is_class and "()" not in binding.origin:
                    self.alias(name, binding.origin)

    @handles("future_import_statement", "comment", "line_continuation")
    def _nothing(self, syntax: Syntax, parent: int, slot: int) -> str:
        return ""

    @handles("decorated_definition", "function_definition", "class_definition")
    def _definition(self, syntax: Syntax, parent: int, slot: int) -> str:
        *decorators, definition = parts(syntax) if syntax.type == "decorated_definition" else [syntax]
        is_class = definition.type == "class_definition"
        name = self.text(definition.child_by_field_id(NAME))
        label = labels.CLASS if is_class else labels.FUNCTION
        node = self.open_unit(
            syntax, parent, slot, label, label.replace("#", name) if self.scope.is_class else label
        )
        if self.scope.has_bases:
            self.override(name, node)
        for decorator in decorators:
            first = len(self.rows)
            self.collapse(decorator, node, slots.DECORATOR)
            self.use_as(first, DECORATOR)
        scope = Scope(f"{self.scope.name}.{name}", self.scope, definition.byte_range, is_class=is_class)
        marks = {last_word(self.text(decorator)[1:].partition("(")[0].strip()) for decorator in decorators}
        body = definition.child_by_field_id(BODY)
        first = body.child(0) if body.child_count else body
        start, end = definition.byte_range
        self.header_ends[node] = first.start_byte
        self.definitions.append(
            Definition(scope.name, is_class, self.scope.is_local, start, first.start_byte, end, marks)
        )
        if is_class:
            self._class_header(definition, node, scope)
            self._nested.append((definition, partial(self._class_body, definition, node, scope)))
        else:
            function = Function(definition, scope, decorators, marks, self.header(definition, node, scope))
            self._nested.append((definition, partial(self._function_body, function, node)))
        importable = self.scope.parent is None
        self.bind_name(name, scope.name, f"from {self.scope.name} import {name}" if importable else "")
        return ""

    def _class_header(self, definition: Syntax, node: int, scope: Scope) -> None:
        arguments = definition.child_by_field_name("superclasses")
        bases = []
        for base in parts(arguments) if arguments else []:
            if base.type == "keyword_argument":
                self.walk(base.child_by_field_id(VALUE), node, slots.SIGNATURE)
            else:
                first = len(self.rows)
                named, *parameters = parts(base) if base.type == "subscript" else [base]  # a generic class
                bases.append(self.walk(named, node, slots.BASE))
                self.use_as(first, SUBCLASS)
                for parameter in parameters:
                    self.annotation(parameter, node)
        # After `Table = dict[str, int]`, a subclass of `Table` is one of `dict`.
        bases = [
            class_of("".join(arguments_of(base))) if base.startswith(ALIAS + "[") else base for base in bases
        ]
        bases = [base for base in bases if base and "()" not in base and ">" not in base]
        self.outline.classes[scope.name] = bases
        scope.has_bases = bool(bases)

    def _class_body(self, definition: Syntax, root: int, scope: Scope) -> None:
        self._unit(definition, root, scope)
        self._export()

    def _function_body(self, function: Function, root: int) -> None:
        scope = function.scope
        self.functions += 1
        self.bind_parameters(function)
        self._unit(function.syntax, root, scope)
        if scope.instance and scope.owner:
            self.share_members(scope, scope.owner)
        self.declare(function)
        scope.publish_globals()
