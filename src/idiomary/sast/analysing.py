"""Walk a whole file, and gather all that the walk found into its `Analysis`."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence

from idiomary.errors import UnreadableFile
from idiomary.sast import kinds, labels, slots
from idiomary.sast.grammar import Handler, Syntax, first_error
from idiomary.sast.graph import Analysis, Definition, Import, Outline
from idiomary.sast.walking import OwnScope, Walker

# Python's own compiler gives up at about 3,000 levels.
MAX_NESTING = 10_000
_FRAMES_PER_LEVEL = 4


class Analyser(Walker[OwnScope], ABC):
    def __init__(self, handlers: Sequence[Handler], source: bytes, scope: OwnScope) -> None:
        super().__init__(handlers, source, scope)
        self.imports: list[Import] = []
        self.definitions: list[Definition] = []
        self.aliases: set[tuple[str, str]] = set()
        self.outline = Outline()
        self.functions = 0
        self.outdated = False
        self._member_reads: list[tuple[OwnScope, str, int]] = []  # a class, a member, and one method's ring

    @abstractmethod
    def module(self, tree: Syntax) -> None:
        """Walk the file. Row 0 is the root of its own unit."""

    def analysis(self, tree: Syntax) -> Analysis:
        """Broken code is read as far as it can be."""
        sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_NESTING * _FRAMES_PER_LEVEL))
        self.rows.append((kinds.UNIT, slots.BODY, labels.MODULE, -1, 0, len(self.source), -1))
        try:
            self.module(tree)
        except RecursionError:
            raise UnreadableFile(f"nested more than {MAX_NESTING:,} levels deep") from None
        for owner, step, ring in self._member_reads:
            binding = owner.members.get(step) or owner.bindings.get(step[1:])
            if binding and min(ring, binding.ring) >= 0:
                self.joined_rings[ring] = binding.ring
        if tree.has_error:  # the parser fills `os.()` with an empty name, and white space would break a term
            for uses in (self.calls, self.other_uses):
                uses[:] = [
                    use
                    for use in uses
                    if use[1] and ".." not in use[2] and len("".join(use[1:4]).split()) == 1
                ]
        graph, label_ids, calls, other_uses = self.finish()
        return Analysis(
            graph=graph,
            labels=label_ids,
            calls=calls,
            other_uses=other_uses,
            imports=self.imports,
            definitions=self.definitions,
            aliases=self.aliases,
            outline=self.outline,
            functions=self.functions,
            outdated=self.outdated,
            error_line=self.source.count(b"\n", 0, first_error(tree)) + 1 if tree.has_error else 0,
        )

    def share_members(self, method: OwnScope, owner: OwnScope) -> None:
        """Other methods read what the first one left in the instance, unless that is only a placeholder."""
        for step, binding in method.bindings.items():
            known = owner.members.get(step)
            if step[:1] == "." and (known is None or (binding.origin and not known.origin)):
                owner.members[step] = binding
        self._member_reads += [
            (owner, step, binding.ring) for step, binding in method.outer_reads.items() if step[:1] == "."
        ]
