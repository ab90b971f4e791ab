"""How the command writes the default language.

Importing `idiomary.languages` loads NumPy and the parser, which would double the time that a client of a
server takes to start. So these repeat three of its values, and a test keeps them equal.
"""

TITLE = "Python"
COMMENT = "#"
LEXER = "python"
