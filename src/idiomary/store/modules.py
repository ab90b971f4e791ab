"""What the modules of one scope offer, as a resolver asks for it. `roots` explains qualified names."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from idiomary.languages import Language
from idiomary.sast.graph import Array, Outline
from idiomary.sast.references import root as head_of
from idiomary.sast.resolution import Resolver
from idiomary.sources import Role
from idiomary.store.roots import DOTTED_NAME, Module, Roots, plain, qualifier
from idiomary.store.segment import Segment

_STUBS = (Role.STUB, Role.RESTATEMENT)


class Imports:
    """Resolves the references of indexed files, each from where its file is."""

    def __init__(self, segments: Sequence[Segment], owners: Sequence[Array], language: Language) -> None:
        self.roots, self._language = Roots(segments, owners, language), language

    def apis(self, reference: str) -> tuple[str, ...]:
        """As `Resolver.apis`, for a reference that may be qualified. The names that it gives are plain."""
        found = self._resolver.apis(reference)
        return tuple(dict.fromkeys(map(plain, found))) if any("@" in name for name in found) else found

    @cached_property
    def _resolver(self) -> Resolver:
        modules = Modules(self.roots, qualifies=True)
        return self._language.resolver(modules.outline, modules.script, self._language.conventions)


class Modules:
    """A plain name stands for its namesakes in all roots. Unless it `qualifies`, it gives plain names too."""

    def __init__(self, roots: Roots, *, qualifies: bool = False) -> None:
        self._roots, self._qualifies = roots, qualifies
        self._outlines: dict[str, Outline | None] = {}
        self._scripts: dict[str, str] = {}

    def outline(self, module: str) -> Outline | None:
        if module not in self._outlines:
            by_root = defaultdict(list)
            for each in self._reached(module):
                by_root[each.root].append(each)
            outlines = [self._in_one_root(modules, module) for modules in by_root.values()]
            self._outlines[module] = Outline.joined(outlines) if outlines else self._namespace(module)
        return self._outlines[module]

    def script(self, stem: str) -> str:
        """The one module outside any package that its neighbours would import by this bare name, or ""."""
        if "." in stem or not self._roots.exist or self._roots.conventions.is_known_library(stem):
            return ""
        if stem not in self._scripts:
            root = qualifier(stem)
            found = [each for each in self._roots.ending_in(plain(stem)) if root in (None, each.root)]
            names = {each.text("module") for each in found if not each.is_wrapper}
            loose = [name for name in names if "." in name and not self._roots.named(name.rpartition(".")[0])]
            name = loose[0] if len(loose) == 1 else ""
            self._scripts[stem] = name if root is None else self._roots.qualified(name, root)
        return self._scripts[stem]

    @cached_property
    def packages(self) -> set[str]:
        """The libraries that are indexed."""
        if not self._roots.exist:
            return set(map(self._roots.conventions.library_of, self._roots.module_names()))
        return {module.text("module") for module in self._roots.top_level}

    def _reached(self, name: str) -> list[Module]:
        """What a root lacks may lie in another, since a namespace package is spread over several."""
        modules, root = self._roots.named(plain(name)), qualifier(name)
        if root is None:
            return modules
        own = [each for each in modules if each.root == root]
        others = [each for each in modules if each.root != root and each.role != Role.SCRIPT]
        if not others or any(each.role == Role.MODULE for each in own):
            return own
        if "." in name and (parent := self.outline(name.rpartition(".")[0])) and _defines(parent, name):
            return own
        return own + others

    def _in_one_root(self, modules: list[Module], name: str) -> Outline:
        stubs = [self._read(each, name) for each in modules if each.role in _STUBS]
        sources = [self._read(each, name) for each in modules if each.role not in _STUBS]
        if stubs and sources:
            return _with_stub(Outline.joined(sources), Outline.joined(stubs))
        return Outline.joined(stubs or sources)

    def _read(self, module: Module, name: str) -> Outline:
        """A file's outline, with its own names under `name`, and others' as the file reaches them."""
        outline, own, asked = module.segment.outline(module.file), head_of(plain(name)), head_of(name)
        if not (self._roots.exist and any(map(self._roots.varies, [own, *module.text("imported").split()]))):
            return outline
        own_module = plain(name) + "."

        def reached(match: re.Match[str]) -> str:
            if match[0].startswith(own_module):
                return asked + match[0][len(own) :]
            found = self._roots.reach(match[0], module.segment, module.file)
            return found if self._qualifies else plain(found)

        tables = {field: table for field, table in vars(outline).items() if field != "exports"}
        rewritten = {
            field: _mapped(table, lambda text: DOTTED_NAME.sub(reached, text))
            for field, table in tables.items()
        }
        return replace(outline, **rewritten)

    def _namespace(self, name: str) -> Outline | None:
        """A folder above an import root, seen as a package that holds the root's modules."""
        if not self._roots.exist:
            return None
        members = {
            long_name: [module.text("module")]
            for long_name, module in self._roots.long_names.get(head_of(name), ())
            if long_name.rpartition(".")[0] == name
        }
        return Outline(values={**members}) if members else None


def _mapped(value: Any, rewrite: Callable[[str], str]) -> Any:
    """Rewrite every string in a table."""
    if isinstance(value, str):
        return value and rewrite(value)
    if isinstance(value, dict):
        return {rewrite(key): _mapped(each, rewrite) for key, each in value.items()}
    return type(value)(_mapped(each, rewrite) for each in value) if isinstance(value, list | tuple) else value


def _with_stub(source: Outline, stub: Outline) -> Outline:
    """A stub adds names and types. What the source imports still goes by the name of its definition."""
    tables: dict[str, Any] = {}
    for field, table in vars(source).items():
        if isinstance(table, dict):
            declared = {
                name: value
                for name, value in vars(stub)[field].items()
                if (value or name not in table) and not _is_alias(source.values.get(name, ()))
            }
            tables[field] = table | declared
    stars = list(dict.fromkeys([*stub.stars, *source.stars]))
    exports = stub.exports if source.exports is None else source.exports
    return replace(source, **tables, stars=stars, exports=exports)


def _is_alias(origins: Sequence[str]) -> bool:
    return any("()" not in origin for origin in origins)


def _defines(outline: Outline, name: str) -> bool:
    """`from . import shop` binds a name too, but defines nothing."""
    is_bound = name in outline.values and tuple(outline.values[name]) != (name,)
    return is_bound or name in outline.functions or name in outline.classes
