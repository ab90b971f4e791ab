"""What the standard library and popular packages return, for corpora that do not include them.

`library.tsv` is generated from type stubs by `scripts/library_types.py`. Each line holds a reference, such as
`pandas.read_csv()` or `pathlib.Path.parent`, and what it evaluates to, if that is known.
"""

from idiomary.sast.library import read_table


def library_types() -> dict[str, str]:
    return read_table(__package__)
