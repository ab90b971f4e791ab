"""The meanings whose names go on from a prefix, in the order of how often they are written so."""

from collections.abc import Iterable, Iterator

from idiomary.engine.names.ambiguity import SURELY_VARIABLE, Reader
from idiomary.engine.names.meanings import Meaning, most
from idiomary.engine.names.spellings import Spellings, Tally
from idiomary.sast.references import BUILTINS, last_word, root
from idiomary.store.corpus import Corpus

_MAX_MEANINGS = 4


def continuations(corpus: Corpus, reader: Reader, prefix: str, limit: int) -> Iterator[Meaning]:
    """Each is resolved only when it is asked for. Some may be unused, or be the same as an earlier one."""
    owner, dot, start = prefix.rpartition(".")
    spellings = corpus.derived(Spellings)
    if owner:
        found = _members(corpus, reader, owner.removeprefix("."), start, limit)
    elif dot:
        found = spellings.methods(start, limit)
    else:
        package = _package(corpus, start)
        found = spellings.functions(start, limit) + spellings.methods(start, limit)
        found += _members(corpus, reader, package, "", limit) if package else []
    for name, _ in _ranked(set(found))[:limit]:
        if name.startswith("."):
            yield from reader.read(name)[:1]
        elif not reader.meanings.is_module(meaning := reader.meanings.named(name)) and (
            owner or not reader.is_kept_in_module(meaning)
        ):
            yield meaning


def _members(corpus: Corpus, reader: Reader, owner: str, start: str, limit: int) -> Tally:
    """What a module or a class offers, and what is used on variables of this name, as in `.df.groupby`."""
    head, spellings, conventions = root(owner), corpus.derived(Spellings), corpus.language.conventions
    meanings = most(reader.meanings.aliases(head, "="))[:_MAX_MEANINGS]
    if head in conventions.builtins:
        meanings.append(BUILTINS + head)
    if head in conventions.usual_aliases:
        meanings = [conventions.usual_aliases[head]]
    found: Tally = []
    for target in [meaning + owner[len(head) :] for meaning in meanings] or [owner]:
        if corpus.resolver.is_class(target):
            found += _of_class(corpus, reader, target, start, limit)
        else:
            found += spellings.in_module(target, start, limit)
    if owner != head or (found and head in conventions.usual_aliases):
        return found
    on_variable = spellings.on_variable(owner, start, limit)
    return found + [("." + name, uses) for name, uses in on_variable if not found or uses > SURELY_VARIABLE]


def _of_class(corpus: Corpus, reader: Reader, owner: str, start: str, limit: int) -> Tally:
    """These are counted exactly, since most uses are on subclasses and results, and do not name the class."""
    spellings, known, resolver = corpus.derived(Spellings), reader.meanings.known, corpus.resolver
    own = [word for word in known.public_methods(owner) if word.startswith(start)][:limit]
    on_any = [last_word(name) for name, _ in spellings.methods(start, limit)] if start else []
    likely = (f"{owner}.{word}" for word in own + on_any)
    names = {name for name in likely if resolver.apis(name) and known.exists(resolver.definer(name))}
    names.update(name for name, _ in spellings.in_class(owner, start, limit))
    return [(name, reader.meanings.named(name).count) for name in names]


def _package(corpus: Corpus, start: str) -> str:
    """The most imported module whose name begins so."""
    conventions = corpus.language.conventions
    known = {start, *conventions.standard_libraries, *conventions.popular_libraries, *corpus.modules.packages}
    imports = [
        (name, corpus.aliases(name, "=")[conventions.usual_aliases.get(name, name)])
        for name in known
        if name.startswith(start)
    ]
    return next((name for name, files in _ranked(imports) if files), "")


def _ranked(counts: Iterable[tuple[str, int]]) -> Tally:
    return sorted(counts, key=lambda each: (-each[1], each[0]))
