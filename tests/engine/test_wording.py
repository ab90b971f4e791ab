import re

import pytest

from idiomary.engine.answers import Idiom, Span
from idiomary.engine.wording import marked_part


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "<with open(>join(a, 'b (')<) as> f:\n    print(f)\n    x <= load(>f<)>",
            "with open(_) as _: _ = load(_)",
        ),
        ("<class> A(<Base>):\n    ...\n    <def run>(self, a=b[1]):", "class _(Base): def run(_):"),
        ("<f(>\n    a.b + 1,\n    <mode=>'r',\n<)>\n<g()>", "f(mode=_, ); g()"),
        ("<if> <islink(>p<)>:\n    return\n<chmod(>p<)>", "if islink(_): ...; chmod(_)"),
    ],
)
def test_plain_text_tells_the_marked_part_from_the_rest(code, expected):
    edges = [match.start() - number for number, match in enumerate(re.finditer("[<>]", code))]
    spans = list(map(Span, edges[::2], edges[1::2]))
    assert marked_part(Idiom("", re.sub("[<>]", "", code), spans, [], 1, 1, [])) == expected
