"""Decide which APIs a reference is a use of."""

from functools import cached_property

from idiomary.sast.evaluation import Cycle, Evaluator
from idiomary.sast.references import SUPER


class Resolver(Evaluator):
    @cached_property
    def _apis(self) -> dict[str, tuple[str, ...]]:
        return {}

    @property
    def remembered(self) -> int:
        return len(self._values) + len(self._apis) + len(self._classes) + len(self._homes)

    def apis(self, reference: str) -> tuple[str, ...]:
        """What this is a use of: a module's member, or a member of each class that has it, the nearest first.

        An ancestor that is not indexed is taken to have it. Nothing is given if the receiver is unknown, or
        if no ancestor has the member that a reference through `SUPER` names.
        """
        if reference not in self._apis:
            try:
                self._apis[reference] = self._find_apis(reference)
            except Cycle:
                self._apis[reference] = () if "()" in reference else (reference,)
        return self._apis[reference]

    def definer(self, name: str) -> str:
        """An inherited member's name under the class that defines it. Any other name is given as it is."""
        apis = self.apis(name)
        if not apis or not self.is_class(apis[0].rpartition(".")[0]):
            return name
        unindexed = [api for api in apis if not self._is_indexed(api.rpartition(".")[0])]
        defined = [api for api in apis if self.defines(api)]
        listed = [api for api in unindexed if api in self._library or api + "()" in self._library]
        # Of several ancestors that are not indexed, any one may define it.
        return next(iter(defined or listed or (unindexed if len(unindexed) == 1 else apis)))

    def _find_apis(self, reference: str) -> tuple[str, ...]:
        path, _, word = reference.rpartition(".")
        is_super = path.endswith(SUPER)
        owner = self.value(path.removesuffix(SUPER)) if is_super else self._owner(reference, 0)
        if owner.endswith("()") or (owner and self.is_class(owner)):
            classes = self._ancestry(owner.removesuffix("()"), 0)
            holders = [name for name in classes[is_super:] if self._may_have(name, word)]
            if not holders and not is_super and not self._is_misinferred(path, classes, word):
                holders = classes[:1]  # code outside the class may have attached it
            return tuple(f"{name}.{word}" for name in holders)
        return (self._original(self._member_of_module(owner, word)),) if owner and "()" not in path else ()

    def _may_have(self, class_name: str, word: str) -> bool:
        classes = self._ancestry(class_name, 0)
        words = (word, self._rules.fallback_method)
        return any(self.defines(f"{name}.{each}") for name in classes for each in words) or not all(
            map(self._is_indexed, classes)
        )

    def _is_misinferred(self, path: str, classes: list[str], word: str) -> bool:
        """Whether a class was only inferred, as from one of several overloads, and surely lacks a member."""
        if self.value(path.removesuffix("()")) == classes[0]:
            return False
        bases = {self.value(base) for name in classes for base in self._home(name).classes[name]}
        is_listed = f"{self._listed(classes[0], 0)}.{word}()" in self._library
        return bases <= {*classes, *self._rules.empty_bases} and not is_listed

    def _original(self, name: str) -> str:
        """The definition that a module's member is another name for. A variable is its own definition."""
        value = self._follow(name, "", 0)
        if not value.endswith("()"):
            return value
        origins = self._home(name).values.get(name, ())
        if len(origins) == 1 and "()" not in origins[0]:
            owner, word = self._owner(origins[0], 0), origins[0].rpartition(".")[2]
            if self._outline(owner):
                return self._original(self._member_of_module(owner, word))
        return name
