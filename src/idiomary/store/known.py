"""What the index and the table of libraries say about a full name."""

from functools import cache

from idiomary.sast.conventions import Conventions
from idiomary.sast.references import BUILTINS, last_word, owner_of, paths_to
from idiomary.sast.resolution import Resolver


class Known:
    def __init__(self, resolver: Resolver, conventions: Conventions) -> None:
        self.resolver, self._conventions = resolver, conventions

    def exists(self, name: str) -> bool:
        """Whether it surely does. Much that is used is neither indexed nor listed."""
        library = self._conventions.library_types()
        return name + "()" in library or name in library or self.resolver.defines(name)

    def is_member(self, name: str) -> bool:
        return self.resolver.is_class(owner_of(name))

    def is_module(self, name: str) -> bool:
        if self.resolver.outline(name) or name + "." == BUILTINS:
            return True
        return name in _listed_owners(self._conventions) and not self.resolver.is_class(name)

    def is_on_variable(self, name: str) -> bool:
        """Whether it is a member of an indexed variable of unknown class, like `db.connection.cursor`."""
        owner = owner_of(name)
        if self.is_member(name) or self.is_module(owner):
            return False
        return any(self.resolver.defines(path) and not self.is_module(path) for path in paths_to(owner))

    def public_methods(self, class_name: str) -> list[str]:
        """The last names of those that an indexed class itself defines."""
        definition = self.resolver.value(class_name)
        outline = self.resolver.outline(owner_of(definition))
        words = (
            (last_word(name) for name in outline.functions if owner_of(name) == definition) if outline else ()
        )
        # An outline also has entries such as `<fixture:db>`, which no one can name.
        return [word for word in words if word.isidentifier() and not self._conventions.is_private(word)]


@cache
def _listed_owners(conventions: Conventions) -> set[str]:
    """The modules and classes that have listed members, and the packages that hold those."""
    owners = set(map(owner_of, conventions.library_types()))
    return {path for owner in owners for path in paths_to(owner)}
