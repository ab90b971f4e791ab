from benchmarks.usage.calls import find_sites
from benchmarks.usage.corpus import parse
from benchmarks.usage.names import Kind

SOURCE = """\
import numpy as np
from . import tools
np.seterr(all=tools.mode())
class Reader:
    def read(self, open):
        if len(self.rows):
            len = open(self.path)
        return len(), self.rows.pop()
"""


def test_calls_are_named_by_imports_unless_a_variable_hides_the_name():
    found = [
        (site.name, site.kind, site.statement.lineno, site.function) for site in find_sites(parse(SOURCE))
    ]
    assert found == [
        ("numpy.seterr", Kind.IMPORTED, 3, None),
        (".mode", Kind.METHOD, 3, None),
        ("len", Kind.BUILTIN, 6, 5),
        ("open", Kind.LOCAL, 7, 5),
        ("len", Kind.LOCAL, 8, 5),
        (".pop", Kind.METHOD, 8, 5),
    ]
