"""Cut excerpts from a stored file, in its own language."""

from collections.abc import Iterable

from idiomary import deadlines
from idiomary.languages import LANGUAGES
from idiomary.sast.excerpts import Excerpt, Home
from idiomary.sast.resolution import Resolver
from idiomary.store.segment import Segment


class FileCutter:
    """Reads a file once, for any number of excerpts."""

    def __init__(self, segment: Segment, file: int, resolver: Resolver) -> None:
        self._graph = segment.graph(file)
        self._imports = list(map(resolver.for_outsiders, segment.imports(file)))
        self._language = LANGUAGES[segment.text("language", file)]
        self._home = Home(segment.text("module", file), segment.text("path", file))
        self._first = int(segment.first_nodes[file])

    def cut(self, statements: Iterable[int], marked: Iterable[int]) -> Excerpt | None:
        """Nodes are counted through the segment, and the statements are a complete set."""
        deadlines.check()
        shown, own = ({node - self._first for node in nodes} for nodes in (statements, marked))
        return self._language.cut(self._graph, shown, own, self._imports, self._home)
