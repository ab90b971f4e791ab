"""Decide which APIs a reference is a use of."""

from idiomary.sast.inferred.evaluation import Evaluator
from idiomary.sast.references import SUPER, class_of, last_word, options_of
from idiomary.sast.trail import Trail


class InferringResolver(Evaluator):
    def definer(self, name: str) -> str:
        apis = self.apis(name)
        if not apis or not self.is_class(apis[0].rpartition(".")[0]):
            return name
        unindexed = [api for api in apis if not self._is_indexed(api.rpartition(".")[0])]
        defined = [api for api in apis if self.defines(api)]
        listed = [api for api in unindexed if api in self._library or api + "()" in self._library]
        # Of several ancestors that are not indexed, any one may define it.
        return next(iter(defined or listed or (unindexed if len(unindexed) == 1 else apis)))

    def _find_apis(self, reference: str, trail: Trail) -> tuple[str, ...]:
        path, _, word = reference.rpartition(".")
        owner = "" if reference.endswith("()") else self._owner(reference, trail)
        if not self._has_members(owner):
            is_named = owner and "()" not in path
            return (self._original(self._member_of_module(owner, word), trail),) if is_named else ()
        # Of several classes, those that lack the member are ruled out, and the others must share it.
        classes = [class_of(option) for option in options_of(owner)]
        is_super = path.endswith(SUPER)
        lineages = [self._holders(each, word, trail, is_super=is_super) for each in classes]
        first, *others = list(filter(None, lineages)) or [[]]
        if (
            not first
            and not is_super
            and len(classes) == 1
            and self._may_be_attached(path, owner, word, trail)
        ):
            first = classes
        return tuple(f"{name}.{word}" for name in first if all(name in other for other in others))

    def _holders(self, class_name: str, word: str, trail: Trail, *, is_super: bool) -> list[str]:
        """Those of a class and its ancestors that may have a member, of their own or by inheritance."""
        classes = self._ancestry(class_name, trail)[is_super:]
        definers = {name for name in classes if self._may_define(name, word)}
        return [
            name
            for name in (classes if definers else ())
            if name in definers or not definers.isdisjoint(self._ancestry(name, trail))
        ]

    def _may_define(self, class_name: str, word: str) -> bool:
        if not self._is_indexed(class_name):
            return not self._rules.lacks(class_name, word)
        return any(self.defines(f"{class_name}.{each}") for each in (word, self._rules.fallback_method))

    def _may_be_attached(self, path: str, owner: str, word: str, trail: Trail) -> bool:
        """Whether a class may have a member that it seems to lack. If not, it was inferred wrongly."""
        classes = self._ancestry(class_of(owner), trail)
        if not self._is_indexed(classes[0]):
            return False
        if self._value(path.removesuffix("()"), trail) == classes[0]:
            return True
        bases = {
            self._value(base, trail) for name in classes for base in self._home(name).classes.get(name, ())
        }
        is_listed = f"{self._listed(classes[0], trail)}.{word}()" in self._library
        return is_listed or not bases <= {*classes, *self._rules.empty_bases}

    def _original(self, name: str, trail: Trail) -> str:
        """The definition that a module's member is another name for. A variable is its own definition."""
        value = self._follow(name, "", trail)
        if not value.endswith("()") and not self.is_class(value):
            return value
        seen = set()
        while name not in seen:
            seen.add(name)
            origins = self._home(name).values.get(name, ())
            if len(origins) != 1 or "()" in origins[0]:
                break
            if not self.outline(owner := self._owner(origins[0], trail)):
                return name if value.endswith("()") else value
            name = self._member_of_module(owner, last_word(origins[0]))
        return name
