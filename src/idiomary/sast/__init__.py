"""The simplified abstract syntax tree (SAST): the graph in which idioms are found."""
