"""Pages of `uses` go on from the same place while the index changes."""

import random

import pytest

import idiomary

NAMES = ["a.py", "a_b.py", "a/__init__.py", "b c/é.py", "z%41.py"]


@pytest.fixture
def engine(tmp_path):
    return idiomary.open(tmp_path / "index")


def test_other_files_may_come_and_go_between_pages(engine, write):
    rng = random.Random(0)
    texts = dict.fromkeys(NAMES, "len(a), len(b), len(c)\nlen(d)\n")
    roots = [write(texts, name) for name in ("-one", "two__")]
    engine.index(roots, embeddings=False)
    expected, listed, token = engine.uses("len").uses, [], ""
    while token or not listed:
        page = engine.uses("len", limit=rng.randint(1, 5), page_token=token)
        listed, token = listed + [use for use in page.uses if use.path in NAMES], page.next_page_token
        root = rng.choice(roots)
        (root / rng.choice(["0.py", "b.py"])).write_text("len(x)\n" * rng.randint(0, 4))
        engine.index(root)
    assert listed == expected


@pytest.mark.parametrize(
    ("limit", "text", "rest"),
    [
        (1, "len(b)\n", [("a.py", 1), ("b.py", 1)]),  # The use that was due has moved up.
        (2, "len(b)\n", [("b.py", 1)]),
        (1, "", [("b.py", 1)]),
    ],
)
def test_an_edit_to_the_current_file_hides_no_use(limit, text, rest, engine, write):
    engine.index(write({"a.py": "len(a)\nlen(b)\n", "b.py": "len(c)\n"}), embeddings=False)
    token = engine.uses("len", limit=limit).next_page_token
    engine.index(write({"a.py": text}))
    assert [(use.path, use.line) for use in engine.uses("len", page_token=token).uses] == rest
