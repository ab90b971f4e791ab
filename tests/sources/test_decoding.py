import json

import pytest

from idiomary.errors import UnreadableFile
from idiomary.languages import DEFAULT
from idiomary.sources import Document, limits


def notebook(*cells, **metadata):
    cells = [cell if isinstance(cell, dict) else {"cell_type": "code", "source": cell} for cell in cells]
    return DEFAULT.files.decode(
        "a.ipynb", json.dumps({"nbformat": 4, "metadata": metadata, "cells": cells}).encode()
    )


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"", ""),
        (b"\xef\xbb\xbfimport os\n", "import os\n"),
        (b"a\r\nb\rc\n\x0cd", "a\nb\nc\n\x0cd"),
        (b"# coding: latin-1\n'\xe9'", "# coding: latin-1\n'é'"),
    ],
)
def test_files_decode_as_in_the_interpreter(data, text):
    assert DEFAULT.files.decode("a.py", data) == Document(text, (), "")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("x = 1".encode("utf-16"), "is UTF-16"),
        ("x = 1".encode("utf-16-le"), "null bytes"),
        (b"\x89PNG\0\0", "binary"),
        (b"\n\n'\xe9'", "byte 0xe9"),
        (b"# coding: uft-8\n", "unknown encoding: uft-8"),
        (b"# coding: hex\n", "not a text encoding"),
        (b"# coding: utf-7\n'+2AA-'", "surrogates"),
    ],
)
def test_a_failure_names_its_cause(data, cause):
    with pytest.raises(UnreadableFile, match=cause):
        DEFAULT.files.decode("a.py", data)


def test_cells_are_numbered_among_all_cells():
    prose = {"cell_type": "markdown", "source": "f()"}
    document = notebook(prose, ["import os\r\n", "x = '\u2028\ud800'"], "", "%%bash\nf()", "\nf()\n", "g()")
    assert document == Document("import os\nx = '\u2028\ufffd'\n\nf()\ng()\n", ((2, 1), (5, 3), (6, 5)), "")


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("%matplotlib inline\n!echo it's (\nf()", "...\n...\nf()"),
        ("for x in y:\n    !echo {x}\n    f()", "for x in y:\n    ...\n    f()"),
        ("a, b = !ls\nc = %pwd\nf()", "...\n...\nf()"),
        ("np.mean?\n??np.mean\nnp.*load*??\nf()", "...\n...\n...\nf()"),
        ("!pip install \\\n  numpy\nf()", "...\n\nf()"),
        ("pip install numpy\ncd ../data\nf()", "...\n...\nf()"),
        ("%time x = f()", "x = f()"),
        ("%time x = f(1,\n  2)", "x = f(1,\n  2)"),
        ("if x:\n    %timeit -n 10 -r3 -q f()", "if x:\n    f()"),
        ("t = %timeit -o f()", "t = f()"),
        ("%time\n%time !ls\n%timeit -n 3", "...\n...\n..."),
        ("\n%%time\nf()", "\n...\nf()"),
        ("%%capture out\nf()", "...\nf()"),
        ("%%timeit -n 5 x = g()\nf(x)", "x = g()\nf(x)"),
        ("  f()\n  if x:\n    g()", "f()\nif x:\n  g()"),
    ],
)
def test_ipython_syntax_is_replaced_line_for_line(cell, python):
    assert notebook(cell) == Document(python + "\n", ((1, 1),), "")


@pytest.mark.parametrize(
    "cell",
    [
        "x = (7\n  % f())",
        "x = (a\n!= b)",
        "x = a \\\n  % b",
        "x = '''\n%time\n!ls (\nwhat?\n'''",
        'x = "a\\"(" # it\'s (really?',
        'x = """a""b""" + ""',
        "x %= 2\ny = a != b\nz = a %b\ncd = ls - 1",
        "def f():\n    return {1:\n2}  # why:",
    ],
)
def test_python_is_left_alone(cell):
    assert notebook(cell) == Document(cell + "\n", ((1, 1),), "")


@pytest.mark.parametrize(
    ("cell", "problem"),
    [
        ("f(1,", "unclosed bracket"),
        ("f(1]", "unmatched bracket"),
        ("x = '''a", "unclosed string"),
        ("x = 'a\nb'", "unclosed string"),
        ("x = \\", "it ends in a backslash"),
        ("if x:\n  # later", "its last statement has no body"),
        ("@cache", "its last statement has no body"),
        ([1], "its source is not text"),
        ({"cell_type": "Code", "source": "f()"}, "its type is unknown"),
    ],
)
def test_an_unfinished_cell_cannot_swallow_the_next(cell, problem):
    assert notebook(cell, "g()") == Document("g()\n", ((2, 1),), f"cell 1 left out: {problem}")


@pytest.mark.parametrize(
    "metadata",
    [{"kernelspec": {"language": "R"}}, {"language_info": {"name": "julia"}}, {"kernelspec": {"name": "ir"}}],
)
def test_other_languages_are_refused(metadata):
    with pytest.raises(UnreadableFile, match="not Python"):
        notebook("f()", **metadata)


def test_nbformat_3():
    data = {"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": ["f()"]}]}]}
    assert DEFAULT.files.decode("a.ipynb", json.dumps(data).encode()) == Document("f()\n", ((1, 1),), "")


@pytest.mark.parametrize("data", [b"", b"\xff", b"[]", b'{"cells": 3}', b"[" * 100_000], ids=range(5))
def test_other_content_is_not_a_notebook(data):
    with pytest.raises(UnreadableFile, match="not a notebook"):
        DEFAULT.files.decode("a.ipynb", data)


def test_a_notebook_holds_no_more_code_than_a_file():
    with pytest.raises(UnreadableFile, match="10 MiB of code"):
        notebook("#" * (limits.MAX_FILE_BYTES + 1))
