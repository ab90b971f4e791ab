"""Random Python that uses all of the grammar, in any layout. Most of it is valid.

In a form, `E` is an expression, `A` an annotation, `T` a target, `N` a name, `P` a pattern and `B` a
block. `~` marks a place inside brackets, where lines may break and comments may stand.
"""

import re
import textwrap

NAMES = ["a", "b", "self", "json", "os", "f", "é", "_", "type", "match", "case", "print", "exec", "len"]
LEAVES = [
    *NAMES, *NAMES, "json.load(f)", "os.path.join(a, b)", "a.read()", "self.a", "super()", "None", "...", "1",
    "0x_f", "1.", "1e3j", "''", '"é#("', "b'\\''", "r'\\d'", "'''a\n  b'''", "'a' 'b'", "'\\N{DASH}'", "()",
    "[]", "{}", "f'{{a}}'", "'a\\\nb'", "a_rather_long_name_" * 3, "[" + "1, " * 20 + "]",
]  # fmt: skip
EXPRESSIONS = [
    "N(~E~)", "N.N(~E,~E~)", "json.load(~E~)", "json.load(~E,~N=E,~)", "os.path.join(~*E,~**E~)", "(~E~)(~)",
    "(~E~).N(~)", "(~E~.~N~(~)~)", "N.N", "N[~E~]", "N[~E:E,~::E~]", "N[~*E~]", "(~E~)", "(~E,~)",
    "[~E,~*E~]", "{~E,~*E~}", "{~E:~E,~**E~}", "(~E~+~E~)", "E / E", "E ** -E", "E @ E", "E < E",
    "(E not in E)", "(E is not E)", "(~not E~)", "(E or E)", "(~E if E else~E~)", "(~lambda:~E~)",
    "(lambda a, /, b=E, *c, f=E, **os: E)", "(~N := E~)", "(await N(E))", "(yield E)", "(yield from E)",
    "(yield)", "[~E for T in E~if E~]", "{~E: E for T in E~for T in E~}", "N(~E async for T in E~)",
    "(E for T in E)", 'f"{N(N)!r:>{N.N()}} {N=}"', "f'''\n{~N(~)~}'''", "('a'~f'{N()}')", "rf'\\d{N()}'",
    "typing.cast(E, E)", "copy.copy(E)", "type(E)", "N(E, E, E, E, E, E, E, N=E)", "[E, E, E, E, E, E, E, E]",
    "{1: E, 2: E, 3: E, **E, 4: E, 5: E, 6: E, 7: E}",
]  # fmt: skip
TARGETS = ["N", "N", "N", "self.N", "N(E).N", "N[E]", "(~T,~T~)", "[~T,~*N~]", "(N)", "()", "(*N.N, T)"]
ANNOTATIONS = ["N", "N.N", "'N'", "N[~A,~A~]", "A | None", "N[:, ::1]", "typing.Optional[A]", "N(E)", "(E)"]
PATTERNS = ["N", "1", "-1+2j", "'a'", "N.N", "[~P,~*N~]", "N(~P,~N=P~)", "{1: P, **a}", "(P | P)", "(P as a)"]
STATEMENTS = [
    "E", "E", "E", "T = E", "T = E", "T = T = E, E", "T, T = *E, E", "N += E", "N: A = E", "N.N: A", "E,",
    "E; E;", "T = \\\n  E", "return E", "return *E, E", "raise E from E", "assert E, E", "del N, N[E]",
    "global N", "pass", "nonlocal N", "break", "import os.path as N, json", "from . import (~N,~N as N~)",
    "from json import *", "from ..N.N import N", "'''Read the file.\n\n:param a: the b'''",
    "# load the file\nE", "E  # a comment", "print >>E, E", "__all__ = [E, 'a']", "__all__ += ['b']",
    "await N(E)", "yield E",
]  # fmt: skip
BLOCKS = [
    "if E:B", "if E:B\nelif E:B\nelse:B", "while E:B\nelse:B", "for T in E:B",
    "async for T, T in *E, E:B\nelse:B", "with E as T, E:B", "async with (~E as T,~E~):B",
    "try:B\nexcept E as N:B\nexcept:B\nelse:B\nfinally:B", "try:B\nexcept* E:B", "try:B\nfinally:B",
    "match E:\n case P if E:E\n case P:E", "def N(self, a=E):B",
    "def N(~a: A, /,~*b: A, f: A = E,~**os~) -> A:B", "@E\n# why\n@property\nasync def N():B", "class N:B",
    "@N.N(E)\nclass N(~E,~*E,~N=E,~**E~):B", "class N(N[E]):B", "if E:E", "def N():E",
]  # fmt: skip
PIECES = [*"()[]{}:,.*=@'\"\\#\n\t ;!%?`", "\\\n", "\n    ", '"""', 'f"{', *STATEMENTS, *NAMES] + [
    f" {word} " for word in ["as", "if", "else", "for", "in", "lambda", "def", "class", "import", "not", "->"]
]
_FORMS = {"E": EXPRESSIONS, "A": ANNOTATIONS, "T": TARGETS, "P": PATTERNS}
_ENDINGS = {hole: forms[:3] for hole, forms in _FORMS.items()} | {"E": LEAVES}
_GAPS = [""] * 12 + [" ", "\n", "\n        ", "  # (a'\n ", " \\\n", "\n\n\t", "\f"]
_HOLE = re.compile(r"(?<![\w\\])[AETNP]\b|(?<=:)B|~")


def module(rng):
    return "import json, os, typing, copy\n" + _statements(rng, 0) + rng.choice(["", "\n"])


def _statements(rng, depth):
    forms = (BLOCKS if depth < 2 and rng.random() < 0.35 else STATEMENTS for _ in range(rng.randint(1, 3)))
    return "\n".join(_fill(rng, rng.choice(each), depth) for each in forms)


def _fill(rng, form, depth):
    def part(hole):
        match hole[0]:
            case "~":
                return rng.choice(_GAPS)
            case "B":
                return "\n" + textwrap.indent(_statements(rng, depth + 1), rng.choice([" ", "    ", "\t"]))
            case "N":
                return rng.choice(NAMES)
        is_leaf = rng.random() < 0.3 + 0.2 * depth
        forms = (_ENDINGS if is_leaf else _FORMS)[hole[0]]
        return _fill(rng, rng.choice(forms), depth + 1)

    return _HOLE.sub(part, form)
