"""Decide which APIs a reference is a use of."""

from idiomary.sast.references import SUPER, class_of, options_of
from idiomary.sast.trail import Trail
from idiomary.sast.typed.declarations import NOTHING, Declared
from idiomary.sast.typed.inference import Inference


class TypedResolver(Inference):
    def definer(self, name: str) -> str:
        apis = self.apis(name)
        if not apis or not self.is_class(apis[0].rpartition(".")[0]):
            return name
        declared = [api for api in apis if self._declared(api) is not NOTHING]
        unknown = [api for api in apis if not self._is_declared_class(api.rpartition(".")[0])]
        # Of several ancestors that are not known, any one may define it.
        return next(iter(declared or (unknown if len(unknown) == 1 else apis)))

    def _find_apis(self, reference: str, trail: Trail) -> tuple[str, ...]:
        path, _, word = reference.rpartition(".")
        owner = self._owner(path, word, trail) if path and not reference.endswith((")", "]")) else ""
        if not owner:
            return ()
        if not self._has_members(owner):
            return tuple(filter(None, [self._target(reference, trail)]))
        # Of several types, those that lack the member are ruled out, and the others must share it.
        is_super = path.endswith(SUPER)
        holders = (self._holders(option, word, trail, is_super=is_super) for option in options_of(owner))
        first, *others = list(filter(None, holders)) or [[]]
        if not first and not is_super and self._may_have_more(class_of(owner)):
            first = [class_of(owner)]
        shared = (name for name in first if "<" not in name and all(name in other for other in others))
        return tuple(f"{name}.{word}" for name in shared)

    def _may_have_more(self, class_name: str) -> bool:
        """Whether a class may have members that are not known. If not, it was inferred wrongly."""
        is_open = self._rules.generated_members and self._is_declared_class(class_name)
        return is_open and not self._conventions.is_standard(class_name)

    def _holders(self, owner: str, word: str, trail: Trail, *, is_super: bool) -> list[str]:
        """The classes under which a member of an instance or a class is found."""
        class_name = class_of(owner)
        definers = list(self._definers(owner, word, trail, is_super=is_super))
        unknown = self._unknown_ancestors(class_name, trail)
        if not definers:
            sources = unknown
        elif definers[0][1].type:  # a nested class has one name
            return [definers[0][0]]
        else:
            (nearest, own), *others = definers
            sources = [nearest]
            # `Integer.toString(n)` is not `Object`'s.
            is_static = owner == class_name and any(each.is_static for each in own.signatures)
            if self._rules.overrides and not is_static and (own.signatures or self._rules.virtual_fields):
                sources += [name for name, declared in others if self._can_be_overridden(declared)] + unknown
        return [
            name
            for name in list(self._lineage(class_name, trail))[is_super:]
            if any(source in self._lineage(name, trail) for source in sources)
        ]

    def _can_be_overridden(self, member: Declared) -> bool:
        if not member.signatures:
            return self._rules.virtual_fields
        return not all(signature.is_static for signature in member.signatures)
