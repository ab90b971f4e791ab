"""What the standard library and popular packages return, for corpora that do not include them.

`library.tsv` is generated from type stubs by `scripts/library_types.py`. Each line holds a reference, such as
`pandas.read_csv()` or `pathlib.Path.parent`, and what it evaluates to, if that is known.
"""

from functools import cache
from importlib.resources import files


@cache
def library_types() -> dict[str, str]:
    fields = files(__package__).joinpath("library.tsv").read_text("utf-8").replace("\n", "\t").split("\t")
    return dict(zip(fields[0::2], fields[1::2], strict=False))
