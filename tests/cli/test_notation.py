from idiomary.cli import notation
from idiomary.languages import DEFAULT


def test_the_command_writes_the_default_language():
    expected = DEFAULT.title, DEFAULT.conventions.comment, DEFAULT.conventions.lexer
    assert expected == (notation.TITLE, notation.COMMENT, notation.LEXER)
