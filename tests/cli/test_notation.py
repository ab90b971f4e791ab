import pytest

from idiomary.engine.notation import NOTATIONS
from idiomary.languages import LANGUAGES


@pytest.mark.parametrize("name", LANGUAGES)
def test_clients_write_each_language_as_the_engine_does(name):
    language = LANGUAGES[name]
    assert NOTATIONS[name] == (language.title, language.conventions.comment, language.conventions.lexer)
