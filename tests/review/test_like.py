import pytest

from idiomary.errors import InvalidRequest

SHOP = """
import json
import os
LIMIT = 3
def helper(a):
    return a
class Cart:
    def __init__(self, price):
        self.price = price
    def total(self, items, path):
        with open(path, "rb") as f:
            rows = helper(json.load(f, strict=False))
        return self.price(rows[:LIMIT], os.stat(path))
    def other(self):
        return helper(self.price(1))
"""


def fits(answer):
    return [(each.place.path, each.lacks) for each in answer.places]


def test_a_long_snippet_is_read_to_its_end(indexed):
    script = "import lib\n" + "".join(f"def f{n}(a):\n    return lib.step{n}(a)\n" for n in range(75))
    engine = indexed({"script.py": script, "part.py": "import lib\nlib.step1(2)"})
    assert fits(engine.like(script))[0] == ("script.py", [])
    best = engine.like(script + "lib.fresh(1)\nbrand_new()\n").places[0]
    assert (best.place.path, best.lacks, best.energy > 0) == (
        "script.py",
        ["lib.fresh()", "brand_new()"],
        True,
    )


@pytest.mark.parametrize("lines", [slice(9, 13), slice(13, 15)])
def test_a_method_that_is_pasted_unchanged_is_contained_in_its_source(indexed, lines):
    best = indexed({"shop.py": SHOP}).like("\n".join(SHOP.split("\n")[lines])).places[0]
    assert (best.energy, best.lacks, best.place.line) == (0, [], lines.start + 1)


def test_places_say_what_differs_and_come_in_that_order(indexed):
    calls = {"a": "json.load(f)", "b": "json.load(f, strict=True)", "c": "pickle.load(f)\nprint(1)"}
    engine = indexed({f"{name}.py": f"import json, pickle\n{call}" for name, call in calls.items()})
    answer = engine.like("json.load(f, strict=False)")
    assert fits(answer) == [("b.py", ["load(strict=False)"]), ("a.py", ["load(strict=)"])]
    assert [each.energy for each in answer.places] == [1, 2]


def test_copies_fill_one_place(indexed):
    engine = indexed(**{name: {"shop.py": SHOP, "b.py": "import json\njson.load(1)"} for name in "abcde"})
    places = [each.place for each in engine.like("json.load(f)").places]
    assert sorted((each.repository, each.path) for each in places) == [("a", "b.py"), ("a", "shop.py")]


def test_a_line_that_cannot_be_read_is_named(engine):
    answer = engine.like("link = net.connect(1)\nlink.send(2) $ 3\nlink.close()")
    assert answer.places and answer.notice.startswith("Line 2 is not valid Python")
    answer = engine.like("a = 1\nnet.retry(\u201cx y\u201d, attempts=3)")
    assert answer.places and answer.notice.startswith("Line 2 has curly quotes")
    assert engine.like("net.retry('\u201cx\u201d')").notice == ""
    with pytest.raises(InvalidRequest, match="line 2 is not valid"):
        engine.like("a = 1\nb = = 2")


def test_a_class_skeleton_finds_similar_classes(engine):
    answer = engine.like("class Mine(net.Plugin):\n    def run(self): ...\n    def stop(self): ...")
    assert [each.lacks for each in answer.places] == [["method stop"]] * 5
    assert "(net.Plugin):" in answer.places[0].code and "def run(self):" in answer.places[0].code
    assert "def setup(" in answer.additions[0].code


def test_additions_are_new_and_findings_are_those_of_review(engine):
    lacking = engine.like("link = net.connect(1)\nlink.send(2)")
    assert [(each.line, each.kind, each.support) for each in lacking.findings] == [(1, "close", 18)]
    assert all("close" in idiom.code for idiom in lacking.additions) and lacking.additions
    whole = engine.like("net.connect(1).send(2)\nother.close()")
    assert whole.additions == []
