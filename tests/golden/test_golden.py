import pytest

from tests.golden import answers


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return answers.indexed_corpus(tmp_path_factory.mktemp("golden"))


@pytest.mark.parametrize("kind", answers.KINDS)
def test_answers_are_the_golden_ones(engine, kind):
    """If a change is meant, run `python -m tests.golden` and read the diff."""
    assert answers.text_of(kind, engine) == answers.file_of(kind).read_text("utf-8")
