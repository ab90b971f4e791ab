"""The imports that an example needs: those in force where it stands, of the names that it spells."""

import re
from collections import defaultdict
from collections.abc import Set

from idiomary.sast.graph import Import

# JavaScript's two ways to take several names from one module.
_LIST = re.compile(r"((?:import(?: type)?|const) \{ )(.*)( \} (?:from |= require\().*)")


def needed_imports(free: Set[str], imports: list[Import], start: int, end: int) -> list[str]:
    """`free` are the names that the example, which lies between two offsets, reads without defining them."""
    in_force = {
        each.name: each for each in imports if each.name in free and each.start <= end and start < each.end
    }
    lines, lists = set(), defaultdict(set)
    for each in in_force.values():
        if match := _LIST.fullmatch(each.statement):
            lists[match[1], match[3]].add(match[2])
        elif each.statement:
            lines.add(each.statement)
    lines.update(before + ", ".join(sorted(names)) + after for (before, after), names in lists.items())
    return sorted(lines)
