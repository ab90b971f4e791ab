from dataclasses import replace

import pytest

from idiomary.ask.components import Trait
from idiomary.ask.extraction import Extraction
from idiomary.ask.words import terms, words
from idiomary.languages import DEFAULT
from idiomary.languages.python import documentation
from idiomary.languages.python.modules import analyse


@pytest.mark.parametrize(
    ("docstring", "summary"),
    [
        ("Add two\n    numbers. Then stop.", "Add two numbers."),
        ("\n    Use e.g. NumPy\n\n    More.", "Use e.g. NumPy"),
        ("Scale it\n    Args:\n        x: a number", "Scale it"),
        ("Scale it\n    Parameters\n    ----------\n    x", "Scale it"),
        ("Make a :class:`~Tree`\n    :param x: a number", "Make a Tree"),
        ("sum(a, axis=None) -> int\n\nAdd up.", "Add up."),
        (":param x: a number", ""),
        ("Grow a\n    :class:`Tree` from seeds. Slowly.", "Grow a Tree from seeds."),
        ("Follow Lee et al. Appendix B, w.r.t. X. Slowly.", "Follow Lee et al. Appendix B, w.r.t. X."),
        ("Add" + " more" * 100 + ". Then stop.", "Add" + " more" * 100 + "."),
        ("x | y | " * 200, ""),
    ],
)
def test_summary(docstring, summary):
    assert documentation.summary(docstring) == summary


@pytest.mark.parametrize(
    "docstring",
    [
        "Scale.\n\n    Args:\n        x (int): The size.\n\n    Returns:\n        int: Twice that.",
        "Scale.\n\n    Parameters\n    ----------\n    x : int\n        The size.\n\n"
        "    Returns\n    -------\n    int\n        Twice that.",
        "Scale.\n\n    :param x: The size.\n    :return: Twice that.",
    ],
)
def test_parameter_descriptions(docstring):
    assert documentation.parameter_descriptions(docstring) == {"x": "The size.", "return": "Twice that."}


@pytest.mark.parametrize(
    ("source", "signature"),
    [
        (
            b"async def f(self, a: dict[str, int] = {1: ':'},  # why: no\n b=2): pass",
            "(a: dict[str, int]={1: ':'}, b=2)",
        ),
        (b"def f(a, (b, c)):\n pass", "(a, (b, c))"),
        (b"class C(Base): pass", ""),
    ],
)
def test_signature(source, signature):
    assert documentation.signature(source, 0) == signature


def test_prose_and_names_share_their_words():
    assert words("parseHTTPHeaders of the read_csv2") == ["parse", "http", "headers", "read", "csv", "2"]
    assert terms("sorting the values") == terms("sort_value")


def test_a_language_supplies_its_own_stop_words():
    assert words("python self java", DEFAULT.conventions.stop_words) == ["java"]
    assert words("python self java", frozenset({"java"})) == ["python", "self"]


def test_a_language_decides_what_is_private():
    def private(language):
        extraction = Extraction(analyse("def _a(): pass\ndef b(): pass", "m"), "m", language)
        return [each.name for each, _, _ in extraction.components() if each.traits & Trait.PRIVATE]

    conventions = replace(DEFAULT.conventions, is_private=lambda word: word[:1].islower())
    assert private(DEFAULT) == ["_a"]
    assert private(replace(DEFAULT, conventions=conventions)) == ["b"]


def test_remarks_describe_the_calls_beside_them():
    source = """
import os

def clean(path):
    '''Tidy up.'''
    # drop the
    # leftovers
    os.remove(path)

    # x = os.stat(path)
    path.touch()  # start afresh
"""
    assert list(Extraction(analyse(source, "m"), "m", DEFAULT).remarks()) == [
        ("drop the\n    # leftovers", ["os.remove"]),
        ("start afresh", [".touch"]),
        ("clean Tidy up.", [".touch", "os.remove"]),
    ]
