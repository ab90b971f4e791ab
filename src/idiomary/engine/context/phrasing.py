"""How a request for new code is phrased."""

import re

# "Write a new X that ...": the verb says nothing about the code, and X says what kind of code it is.
REQUEST = re.compile(
    r"\W*(?:how (?:do i|can i|to) |please |i (?:want|need) to )?"
    r"(?:write|implement|define|add|create|make|build|subclass|(?=register))\b(?P<subject>.{1,80}?)"
    r"(?= (?:that|which|to|for|with|in|on|from|of|so|and|by|using|whose)\b|[,.;:] |$)",
    re.IGNORECASE,
)

# "Make a figure" and "write a DataFrame to a file" want an instance. These words ask for a definition.
DEFINING = re.compile(r"\b(?:custom|own|subclass|implement|define|that|which)\b", re.IGNORECASE)
