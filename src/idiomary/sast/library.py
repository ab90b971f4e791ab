"""The generated tables that say what libraries offer, for corpora that do not include them."""

from functools import cache
from importlib.resources import files


@cache
def read_table(package: str) -> dict[str, str]:
    """The `library.tsv` of a language's package. Each line holds a name and what is known of it.

    In Python's, that is a reference, such as `pandas.read_csv()`, and what it evaluates to.
    """
    fields = files(package).joinpath("library.tsv").read_text("utf-8").replace("\n", "\t").split("\t")
    return dict(zip(fields[0::2], fields[1::2], strict=False))
