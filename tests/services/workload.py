"""Queries of every kind, and a bounded load made of them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from operator import methodcaller

from idiomary.engine.requests import ReviewedFile
from tests.services.launching import until

SNIPPET = "if not isinstance(text, str):\n    raise TypeError('not text')\n"
QUERIES = {
    "search": methodcaller("search", "isinstance"),
    "search rare": methodcaller("search", ["re.sub"], k=3),
    "search several": methodcaller("search", ["len", ".append"], method="exact", explain=True),
    "search neural": methodcaller("search", "re.compile", method="neural", k=3),
    "search base class": methodcaller("search", "logging.Handler", explain=True),
    "search limited": methodcaller("search", "len", repositories=["logging"]),
    "search unknown": methodcaller("search", "re.compiel"),
    "uses": methodcaller("uses", "len", limit=7, page_token="7"),
    "uses filtered": methodcaller(
        "uses", "str.split", possible=True, kinds="call", paths="_*", no_tests=True
    ),
    "show": methodcaller("show", "json.JSONDecoder"),
    "like": methodcaller("like", SNIPPET, k=3),
    "like limited": methodcaller("like", SNIPPET, repositories="email"),
    "review": methodcaller("review", [ReviewedFile("new.py", "import re\nre.compile('a')\nlen(a)\n")]),
    "mine": methodcaller("mine", k=3),
    "ask": methodcaller("ask", "parse a date", k=3),
    "context": methodcaller("context", "format a log record", budget=400),
    "complete": methodcaller("complete", "re."),
    "profile": methodcaller("profile", "open"),
    "source": methodcaller("source", "json", "tool.py"),
}


@contextmanager
def load(ask, callers=3):
    """Call `ask` over and over during the block, which gets a function to wait for more answers.

    Whatever a call raises is raised at the block's end.
    """
    answers, done = [], threading.Event()

    def keep_asking():
        while not done.is_set():
            answers.append(ask())

    def more(count=10):
        goal = len(answers) + count
        until(lambda: len(answers) >= goal or any(each.done() for each in running))
        return answers

    with ThreadPoolExecutor(callers) as pool:
        running = [pool.submit(keep_asking) for _ in range(callers)]
        try:
            yield more
        finally:
            done.set()
        for each in running:
            each.result()
