import pytest
from hypothesis import given
from hypothesis import strategies as st
from idiomary_portal.highlighting import highlight, highlight_lines
from idiomary_portal.links import at_line
from idiomary_portal.plot import plot
from idiomary_portal.readings import NAMES, QUESTION, reading_of
from markupsafe import Markup

from idiomary.engine.answers import Span, Stage

CODE = st.lists(st.sampled_from(["<b>", "&lt;", '"', "'''", "\n", "#", "def", " ", "f", "{", "1", "😀"])).map(
    "".join
)


def text_of(html):
    for tag in ("<mark>", "</mark>", "</span>", *(f'<span class="{name}">' for name in "cksnf")):
        html = str(html).replace(tag, "")
    assert "<" not in html
    return Markup(html).unescape()


@given(CODE, st.lists(st.integers(0, 30), min_size=2, max_size=2).map(sorted))
def test_highlighting_changes_no_character(code, edges):
    start, end = (min(edge, len(code)) for edge in edges)
    html = highlight(code, "python", [Span(start, end)])
    assert text_of(html) == code
    assert text_of(html.partition(Markup("<mark>"))[2].partition(Markup("</mark>"))[0]) == code[start:end]
    assert list(map(text_of, highlight_lines(code + "\n", "python"))) == code.split("\n")


@pytest.mark.parametrize(
    ("query", "reading"),
    [
        ("groupby", NAMES),
        ("json.load open", NAMES),
        ("read_csv, DataLoader .fit", NAMES),
        ("np.mean(x, axis=0)", NAMES),
        ("sort a list", QUESTION),
        ("Parse dates", QUESTION),
        ("how do I call json.load?", QUESTION),
    ],
)
def test_the_search_box_tells_names_from_questions(query, reading):
    assert reading_of(query) == reading


def test_a_link_is_moved_to_its_line():
    urls = ["https://a/f.py#L1", "https://b/f.py#lines-1", "https://a/v1", ""]
    assert [at_line(url, 7) for url in urls] == [
        "https://a/f.py#L7",
        "https://b/f.py#lines-7",
        "https://a/v1",
        "",
    ]


def test_the_plot_is_logarithmic_and_finds_the_equilibrium():
    drawn = plot([Stage(1, 100, 1), Stage(2, 10, 10), Stage(3, 0.5, 100)])
    assert [point.y for point in drawn.reusability] == [0, 50, 100]
    assert drawn.equilibrium.stage.size == 2
    assert plot([Stage(1, 1, 1)]).sizes[0].x == 50
