import pytest
import tree_sitter
import tree_sitter_go
import tree_sitter_java
import tree_sitter_typescript

from tests.golden import answers, braces


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return answers.indexed_corpus(tmp_path_factory.mktemp("golden"))


@pytest.mark.parametrize("kind", answers.KINDS)
def test_answers_are_the_golden_ones(engine, kind):
    """If a change is meant, run `python -m tests.golden` and read the diff."""
    assert answers.text_of(kind, engine) == answers.file_of(kind).read_text("utf-8")


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    return braces.indexed_projects(tmp_path_factory.mktemp("golden"))


def test_answers_in_languages_with_braces_are_the_golden_ones(projects):
    assert answers.text_of(braces.braces, projects) == answers.file_of(braces.braces).read_text("utf-8")


GRAMMARS = {
    "java": tree_sitter_java.language,
    "go": tree_sitter_go.language,
    "typescript": tree_sitter_typescript.language_tsx,
}


@pytest.mark.parametrize("language", GRAMMARS)
def test_every_used_name_gets_an_example_that_parses_and_is_marked(projects, language):
    parser = tree_sitter.Parser(tree_sitter.Language(GRAMMARS[language]()))
    words = sorted(projects.corpus(language=language).words())
    assert len(words) > 15
    for word in words:
        answer = projects.search(word, k=3, language=language)
        assert answer.idioms or not answer.total_uses, word
        for idiom in answer.idioms:
            assert not parser.parse(f"{idiom.code}\n".encode()).root_node.has_error, idiom.code
            assert not parser.parse("\n".join([*idiom.imports, ""]).encode()).root_node.has_error
            assert idiom.shared, (word, idiom.code)
