"""What the modules of one scope offer, as a resolver asks for it. `roots` explains qualified names."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, cast

from idiomary.languages import Language
from idiomary.sast.graph import Array, Outline
from idiomary.sast.references import root as head_of
from idiomary.sources import Role
from idiomary.store.memory import Cache
from idiomary.store.roots import DOTTED_NAME, Module, Roots, plain, qualifier
from idiomary.store.snapshot import Snapshot
from idiomary.store.stamps import Stamps

_STUBS = (Role.STUB, Role.RESTATEMENT)
_OUTLINE_BYTES, _NAME_BYTES = 1000, 240


class Imports:
    """Where the imports of one scope's files lead."""

    def __init__(self, snapshot: Snapshot, owners: Sequence[Array], language: Language, kept: Cache) -> None:
        self.owners, self.language, self._kept = owners, language, kept
        self.roots = Roots(snapshot.segments, owners, language)
        self.stamps = Stamps(snapshot, owners, self.roots)

    def modules(self, *, qualifies: bool = False) -> "Modules":
        """New ones, which start from the outlines that are kept."""
        return Modules(self.roots, self.stamps, self._kept, qualifies=qualifies)


class Modules:
    """A plain name stands for its namesakes in all roots. Unless it `qualifies`, it gives plain names too."""

    def __init__(self, roots: Roots, stamps: Stamps, kept: Cache, *, qualifies: bool) -> None:
        self._roots, self._stamps, self._kept, self._qualifies = roots, stamps, kept, qualifies
        self._outlines: dict[str, Outline | None] = {}
        self._scripts: dict[str, str] = {}

    def outline(self, module: str) -> Outline | None:
        if module not in self._outlines:
            stamp = self._stamps.of_module(module)
            self._outlines[module] = self._recall(module, stamp) if stamp else None
        return self._outlines[module]

    def _recall(self, module: str, stamp: int) -> Outline | None:
        key = module, self._qualifies, self._roots.conventions
        if (kept := self._kept.get(key)) and kept[1] == stamp:
            return cast(Outline, kept[0])
        by_root = defaultdict(list)
        for each in self._reached(module):
            by_root[each.root].append(each)
        if not by_root:
            return self._namespace(module)
        outline = Outline.joined([self._in_one_root(modules, module) for modules in by_root.values()])
        names = len(outline.functions) + len(outline.classes) + len(outline.values) + len(outline.types)
        self._kept.put(key, (outline, stamp), _OUTLINE_BYTES + _NAME_BYTES * names)
        return outline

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
        imported = module.text("imported").split() if self._roots.exist else []
        varying = set(filter(self._roots.varies, [own, *imported]))
        if not varying:
            return outline
        # Five in six lead nowhere else, which is far quicker to see than to rewrite each name.
        starts = re.compile(rf"(?:{'|'.join(map(re.escape, sorted(varying)))})\b(?:\.\w+)?")
        used = set(starts.findall(repr(vars(outline))))
        routes = (route for start in used for route in self._roots.routes(start, module.segment, module.file))
        if asked == own and all(written == meant for written, meant in routes):
            return outline
        own_module = plain(name) + "."

        def reached(match: re.Match[str]) -> str:
            if match[1] not in varying:
                return match[0]
            if match[0].startswith(own_module):
                return asked + match[0][len(own) :]
            found = self._roots.reach(match[0], module.segment, module.file)
            return found if self._qualifies else plain(found)

        @cache
        def rewritten(text: str) -> str:
            found = DOTTED_NAME.sub(reached, text) if starts.search(text) else text
            return text if found == text else found  # which shares its memory

        tables = {field: table for field, table in vars(outline).items() if field != "exports"}
        return replace(outline, **{field: _mapped(table, rewritten) for field, table in tables.items()})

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
    return type(value)(map(rewrite, value))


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
