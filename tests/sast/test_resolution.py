"""Which APIs a reference is a use of."""

import pytest

from idiomary.languages.python.conventions import CONVENTIONS
from idiomary.languages.python.modules import analyse
from idiomary.languages.python.resolution import RULES
from idiomary.sast.inferred.resolution import InferringResolver

MODULES = {
    "kit": "from kit.limits import MAX, log\nfrom kit.shapes import *",
    "kit.limits": "import logging\nMAX = 3\nlog = logging.getLogger()",
    "kit.shapes": """
import threading
NAME = "shape"
class Mixin: pass
class Base:
    def __init__(self, size): self.size = size
    def area(self): pass
class Plain(Mixin, Base): pass
class Square(Plain):
    def area(self): pass
    def side(self): pass
class Worker(Mixin, threading.Thread):
    def run(self): pass
""",
}


@pytest.fixture(scope="module")
def resolver():
    outlines = {name: analyse(text, name).outline for name, text in MODULES.items()}
    return InferringResolver(outlines.get, lambda _: "", CONVENTIONS, RULES)


@pytest.mark.parametrize(
    ("reference", "apis"),
    [
        ("kit.Square().area", "Square.area Plain.area Base.area"),
        ("kit.Square().side", "Square.side"),
        ("kit.Plain().size", "Plain.size Base.size"),
        ("kit.Square().<super>.area", "Plain.area Base.area"),
        ("kit.Square().<super>.side", ""),
        ("kit.Worker().run", "Worker.run threading.Thread.run"),
        ("kit.Worker().<super>.run", "threading.Thread.run"),
        ("kit.MAX", "kit.limits.MAX"),
        ("kit.log", "kit.limits.log"),
        ("kit.NAME", "NAME"),
        ("os.environ", "os.environ"),
        ("pandas.read_csv().loc", "pandas.DataFrame.loc"),
    ],
)
def test_apis(resolver, reference, apis):
    assert [api.removeprefix("kit.shapes.") for api in resolver.apis(reference)] == apis.split()


@pytest.mark.parametrize(
    ("name", "definer"),
    [
        ("kit.Plain.area", "kit.shapes.Base.area"),
        ("kit.Square.area", "kit.shapes.Square.area"),
        ("kit.Square.size", "kit.shapes.Base.size"),
        ("kit.Worker.start", "threading.Thread.start"),
        ("kit.MAX", "kit.MAX"),
    ],
)
def test_definer(resolver, name, definer):
    assert resolver.definer(name) == definer
