"""Follow default exports, and find the name that a package's entry point gives to a definition."""

import re
from functools import cached_property

from idiomary.languages.typescript.builtins import DEFAULT, NAMESPACE
from idiomary.sast.graph import Import
from idiomary.sast.references import last_word
from idiomary.sast.trail import TooDeep, Trail
from idiomary.sast.typed.declarations import NOTHING
from idiomary.sast.typed.evaluation import is_name
from idiomary.sast.typed.resolution import TypedResolver

_KEYWORDS = re.compile(r"import(?: type)?(?= [^*])|const(?= .* = require\()")


class ModuleResolver(TypedResolver):
    def _has_default(self, name: str) -> bool:
        return self._declared(f"{name}.{DEFAULT}") is not NOTHING and self._declared(name) is NOTHING

    def _find_target(self, reference: str, trail: Trail) -> str:
        name = super()._find_target(reference, trail)
        return (name and self._has_default(name) and self._target(f"{name}.{DEFAULT}", trail)) or name

    def _find_apis(self, reference: str, trail: Trail) -> tuple[str, ...]:
        return (
            (self._target(reference, trail),)
            if "." not in reference and reference
            else super()._find_apis(reference, trail)
        )

    def _evaluate(self, reference: str, trail: Trail) -> str:
        if reference.endswith(f".{NAMESPACE}"):
            return reference.removesuffix(f".{NAMESPACE}")
        is_module = "." not in reference and self._has_default(reference)
        return super()._evaluate(f"{reference}.{DEFAULT}" if is_module else reference, trail)

    def _owner(self, path: str, word: str, trail: Trail) -> str:
        """What a module lacks is a member of its default export."""
        owner = super()._owner(path, word, trail)
        has_default = owner and is_name(owner) and self._has_default(owner)
        if has_default and self._declared(self._member_of_module(owner, word)) is NOTHING:
            return self._value(f"{owner}.{DEFAULT}", trail)
        return owner

    # Public names

    def preferred(self, spelling: str, target: str) -> str:
        """A project's own export goes by its package's name, however it is imported."""
        return self.public(target) if self.defines(target) and last_word(target) != DEFAULT else spelling

    def for_outsiders(self, written: Import) -> Import:
        keywords = _KEYWORDS.match(written.statement)
        if (
            not keywords
            or "/" not in written.target
            or not (self.defines(written.target) or self._has_default(written.target))
        ):
            return written
        try:
            public = self.public(self._target(written.target, Trail()))
        except TooDeep:
            return written
        module, _, word = public.rpartition(".")
        if not self.outline(module) or not written.target.startswith(module + "/"):
            return written
        is_commonjs = keywords[0] == "const"
        listed = word if word == written.name else f"{word}{': ' if is_commonjs else ' as '}{written.name}"
        source = f'= require("{module}")' if is_commonjs else f'from "{module}"'
        return written._replace(statement=f"{keywords[0]} {{ {listed} }} {source};")

    def _shortest(self, name: str, trail: Trail) -> str:
        """An entry point may export something under another name."""
        module, _ = self._enclosing(name.rpartition(".")[0])
        head, dot, rest = name[len(module) + 1 :].partition(".")
        package, found = self._conventions.library_of(module), super()._shortest(name, trail)
        if not module or found == f"{package}.{head}{dot}{rest}":
            return found
        if package not in self._entry_points:
            self._entry_points[package] = self._exports(package)
        exported = self._entry_points[package].get(f"{module}.{head}", module if head == DEFAULT else "")
        return exported + dot + rest if exported else found

    @cached_property
    def _entry_points(self) -> dict[str, dict[str, str]]:
        return {}

    def _exports(self, package: str) -> dict[str, str]:
        """What a package's entry point calls each definition that it exports."""
        names = {self._target(package, Trail()): package}
        pending, seen = [package], {package}
        while pending:
            if outline := self.outline(module := pending.pop()):
                for owner, _, word in sorted(name.rpartition(".") for name in outline.values):
                    if owner == module and word != DEFAULT and outline.offers(word):
                        names.setdefault(self._target(f"{module}.{word}", Trail()), f"{package}.{word}")
                pending += [star for star in outline.stars if star not in seen]
                seen.update(outline.stars)
        return names
