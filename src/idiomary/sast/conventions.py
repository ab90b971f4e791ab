"""What a language's programmers take for granted, as a table that the rest of the product reads."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from re import Pattern


@dataclass(frozen=True, eq=False)
class Conventions:
    # Names
    builtins: Set[str]  # what needs no import
    usual_aliases: Mapping[str, str]  # what people mean by `np` or `df`, even where no indexed file says so
    standard_libraries: Set[str]
    popular_libraries: Set[str]  # the others that `library_types` describes
    library_types: Callable[[], Mapping[str, str]]  # what each of their references evaluates to
    library_of: Callable[[str], str]  # the library to which a full name belongs
    is_identifier: Callable[[str], bool]
    is_class_name: Callable[[str], bool]  # a guess from one word's spelling, where no definition is known
    is_private: Callable[[str], bool]  # whether one word's spelling asks other code to keep away
    is_special: Callable[[str], bool]  # whether it names a method that the language itself calls
    resembles_special: Callable[[str], bool]  # wider: such a name is not private, and describes nothing
    instance: str  # how a method usually calls its own object
    constructor: str  # the method that gives a class its signature

    # Definitions
    decorator_mark: str  # is written before a decorator's name
    property_decorators: Set[str]  # these make a method read like an attribute
    restating_decorators: Set[str]  # these mark a further definition of something that is already defined
    no_result: str  # ends the signature of a function that returns nothing

    # Prose
    stop_words: frozenset[str]  # too common in its code, and in questions about it, to say anything

    # Files, by their path. None of these sets an example, so they have less say and are shown last.
    test_support: Pattern[str]
    tests: Pattern[str]  # narrower: these also offer nothing to call
    vendored: Pattern[str]
    generated: Pattern[str]

    # Examples
    label_weights: Mapping[str, float]  # for labels that say more or less than others of their kind
    comment: str  # begins a comment that runs to the end of the line
    lexer: str  # as Pygments and Markdown call the language
    has_braces: bool = False  # such code is longer, and has its own costs and values
    has_detached_methods: bool = False  # they are declared after their type, and not inside it
    returns_errors: bool = False  # as a last result, which the caller checks

    # Queries
    path_marks: str = ""  # what a module's name may hold besides words and dots, as in `@acme/ui-kit`
    # Rewrites a query's other ways to spell names, such as `new Map` or `List#add`, before it is parsed.
    respell: Callable[[str], str] = str

    only_methods: bool = False  # whether every function belongs to a class, as in Java

    def namespace_of(self, name: str) -> str:
        """Where a last word nearly identifies an API: in its library or, with `only_methods`, its class."""
        if self.only_methods:
            words = name.partition("(")[0].partition("[")[0].split(".")
            for length, word in enumerate(words, 1):
                if self.is_class_name(word):
                    return ".".join(words[:length])
        return self.library_of(name)

    def has_private_part(self, name: str) -> bool:
        """Whether any word of a full name, after its library, is private."""
        return any(map(self.is_private, name.removeprefix(self.library_of(name)).split(".")[1:]))

    def is_standard(self, name: str) -> bool:
        return self.library_of(name) in self.standard_libraries

    def is_known_library(self, name: str) -> bool:
        return name in self.popular_libraries or self.is_standard(name)
