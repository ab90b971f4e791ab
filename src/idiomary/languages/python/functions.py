"""What a function's parameters hold, and what the outline says that it returns."""

import re
from collections import defaultdict
from typing import NamedTuple

from idiomary.languages.python.annotations import described_by, returned_by
from idiomary.languages.python.blocks import BlockWalker
from idiomary.languages.python.containers import CONTEXT_MANAGER, DICT, STR, TUPLE, item_of
from idiomary.languages.python.imports import ImportWalker
from idiomary.languages.python.names import IDENTIFIER, parameter_names
from idiomary.languages.python.parameters import Arguments, argument_name, fixture_name, passed
from idiomary.languages.python.parsing import PARAMETERS, VALUE, field_id
from idiomary.languages.python.scopes import Scope
from idiomary.languages.python.statements import TYPE
from idiomary.sast import slots
from idiomary.sast.grammar import Syntax, parts
from idiomary.sast.references import RECEIVER, either, extend, generic, last_word
from idiomary.sast.scopes import Binding

_RETURN_TYPE = field_id("return_type")
_PROPERTIES = {"property", "cached_property"}
_CONTEXT_MANAGERS = {"contextmanager", "asynccontextmanager"}
# These are known to leave a function's arguments alone, and to do no more to its result than is noted here.
_HARMLESS_DECORATORS = {
    *_PROPERTIES,
    *_CONTEXT_MANAGERS,
    *("abstractmethod", "cache", "classmethod", "deprecated", "final", "fixture", "lru_cache", "override"),
    *("staticmethod", "wraps"),
}
_FIXTURE_NAME = re.compile(r"""fixture\(.*\bname\s*=\s*["'](\w+)""", re.DOTALL)
_PARAMETRISED = re.compile(r"parametrize\(\s*(?:argnames\s*=\s*)?([\[(][^\])]*|\"[^\"]*|'[^']*)")


class Parameter(NamedTuple):
    names: list[str]  # none for `*` and `/`, several for a Python 2 tuple
    stars: int
    annotation: str
    default: str | None  # a reference


class Function(NamedTuple):
    syntax: Syntax
    scope: Scope
    decorators: list[Syntax]
    marks: set[str]  # the last names of its decorators
    parameters: list[Parameter]


class FunctionWalker(BlockWalker, ImportWalker):
    def __init__(self, source: bytes, scope: Scope, package: str) -> None:
        super().__init__(source, scope, package)
        self.outline.stars = scope.stars
        self._required_arguments: dict[str, int] = {}
        self._private: list[Function] = []

    def header(self, definition: Syntax, node: int, scope: Scope) -> list[Parameter]:
        """Walk a function's annotations and defaults."""
        parameters = []
        for parameter in parts(definition.child_by_field_id(PARAMETERS)):
            if parameter.kind_id == IDENTIFIER:
                parameters.append(Parameter([self.text(parameter)], 0, "", None))
                continue
            annotation, default = parameter.child_by_field_id(TYPE), parameter.child_by_field_id(VALUE)
            self.annotation(annotation, node)
            start = parameter.start_byte
            parameters.append(
                Parameter(
                    list(map(self.text, parameter_names(parameter))),
                    self.source.startswith(b"*", start) + self.source.startswith(b"**", start),
                    self.text(annotation) if annotation else "",
                    self.walk(default, node, slots.SIGNATURE) if default else None,
                )
            )
        self.annotation(definition.child_by_field_id(_RETURN_TYPE), node)
        if self.scope.is_function:
            self.local_functions.add(scope.name)
        return parameters

    def bind_parameters(self, function: Function) -> None:
        scope, marks = function.scope, function.marks
        assert scope.parent
        word = last_word(scope.name)
        is_test = "fixture" in marks or (word.startswith("test") and not scope.parent.is_function)
        is_private = scope.parent.is_function or (word.startswith("_") and not word.endswith("__"))
        if is_private := is_private and not is_test and marks <= _HARMLESS_DECORATORS:
            self._private.append(function)
        parametrised = self._parametrised(function) if is_test else []
        for names, stars, annotation, default in function.parameters:
            origin = described_by(annotation, scope.parent) if annotation else ""
            if stars:
                origin = generic(TUPLE, origin) if stars == 1 else generic(DICT, STR, origin)
            elif not annotation and len(names) == 1:
                if is_private:
                    origin = argument_name(scope.name, names[0]) + "()"
                elif is_test and default is None and names[0] not in parametrised:
                    origin = fixture_name(scope.parent.name, names[0]) + "()"
                # A default that is a function or a class says nothing of what callers pass in its place.
                if default and default.endswith("()") and default != "builtins.object()":
                    origin = either(origin, default)
            for name in names:
                scope.bindings[name] = Binding(origin)
        if scope.instance in scope.bindings:
            scope.instance = ""
        if scope.parent.is_class and scope.bindings and "staticmethod" not in marks:
            scope.instance = next(iter(scope.bindings))
            on_class = "classmethod" in marks or word in ("__new__", "__init_subclass__")
            scope.bindings[scope.instance] = Binding(extend(scope.parent.name, "" if on_class else "()"))

    def _parametrised(self, test: Function) -> list[str]:
        """The parameters that pytest fills from a list, and not from a fixture."""
        lists = (_PARAMETRISED.search(self.text(decorator)) for decorator in test.decorators)
        return [name for found in lists if found for name in re.findall(r"\w+", found[1])]

    def declare(self, function: Function) -> None:
        """Add a function to the outline. Of overloads, the one with the fewest demands speaks for all."""
        scope, marks = function.scope, function.marks
        assert scope.parent
        if "setter" in marks or "deleter" in marks:
            return
        result = self._result(function)
        if marks & _CONTEXT_MANAGERS:
            result = generic(CONTEXT_MANAGER, item_of(result))
        elif "fixture" in marks:
            renamed = _FIXTURE_NAME.search("".join(map(self.text, function.decorators)))
            name = fixture_name(scope.parent.name, renamed[1] if renamed else last_word(scope.name))
            self.outline.functions[name] = item_of(result) if scope.yields else result
        if marks & _PROPERTIES:
            self.outline.values[scope.name] = [result] if result else []
            return
        if "overload" in marks:
            required = sum(
                each.default is None and not each.stars and bool(each.names) for each in function.parameters
            )
            if required >= self._required_arguments.get(scope.name, required + 1):
                return
            self._required_arguments[scope.name] = required
        elif scope.name in self._required_arguments:
            return
        self.outline.functions[scope.name] = result

    def _result(self, function: Function) -> str:
        scope = function.scope
        assert scope.parent
        if annotation := function.syntax.child_by_field_id(_RETURN_TYPE):
            written = self.text(annotation)
            own = function.parameters[0].annotation if scope.instance and scope.parent.is_class else ""
            # As in `def copy(self: T) -> T`.
            if own in (written, f"type[{written}]", f"Type[{written}]") and written != "Never":
                return RECEIVER
            return returned_by(written, scope.parent)
        if not function.marks <= _HARMLESS_DECORATORS:
            return ""
        if scope.yields:
            return generic("collections.abc.Generator", "" if "" in scope.yields else either(*scope.yields))
        if "" in scope.results:
            return ""
        if "classmethod" in function.marks and scope.results == {scope.parent.name + "()"}:
            is_factory = self.source.find(f"{scope.instance}(".encode(), *scope.span) >= 0
            return RECEIVER if is_factory else either(*scope.results)
        return either(*scope.results)

    def declare_arguments(self) -> None:
        """Add to the outline what the module's calls pass to its private and local functions."""
        calls: defaultdict[str, list[Arguments]] = defaultdict(list)
        for reference, arguments in self.private_calls:
            calls[reference].append(arguments)
        for function in self._private:
            scope, names = function.scope, []
            assert scope.parent
            for parameter in function.parameters:
                if parameter.stars and parameter.names:
                    break
                names += parameter.names[:1]
            direct, bound = calls[scope.name], calls[f"{scope.parent.name}().{last_word(scope.name)}"]
            if scope.parent.is_class and scope.instance:
                names = names[1:]
                direct = direct if "classmethod" in function.marks else []
            self.outline.functions.update(passed(scope.name, names, direct + bound))
