"""The golden queries, and their answers as text.

The corpus is the Python code of Idiomary's first release, frozen in `corpus.tar.xz`, with each top folder as
a repository. A change of ranking shows as a diff of `results/`, which `python -m tests.golden` renews.
"""

import tarfile
from pathlib import Path

import idiomary

HERE = Path(__file__).parent
TOP = 3

SEARCHES = [
    "argparse.ArgumentParser",
    "ast.parse",
    "collections.Counter",
    "collections.defaultdict",
    "concurrent.futures.ThreadPoolExecutor",
    "contextlib.contextmanager",
    "contextlib.suppress",
    "dataclasses.dataclass",
    "dataclasses.replace",
    "functools.lru_cache",
    "functools.partial",
    "idiomary.open",
    "IdiomaryError",
    "InvalidRequest",
    "json.loads",
    "np.bincount",
    "np.newaxis",
    "np.unique",
    "np.unique np.bincount",
    "os.environ",
    "Path.write_text",
    "pytest.raises",
    "random.Random",
    "re.compile",
    "subprocess.Popen",
    "subprocess.run",
    "tempfile.TemporaryDirectory",
    "threading.Lock",
    "threading.Thread",
    "time.monotonic",
    "typing.NamedTuple",
    ".add_argument",
]
QUESTIONS = [
    "add or update a repository in the index",
    "check a bearer token",
    "compile a regular expression",
    "count the tokens of a text",
    "decode a notebook",
    "hide the password in a url",
    "make a temporary directory",
    "run a command in a subprocess",
]
SNIPPETS = [
    "done = subprocess.run(command)",
    "with TemporaryDirectory() as folder:\n    path = Path(folder, 'a')",
]


def indexed_corpus(folder):
    with tarfile.open(HERE / "corpus.tar.xz") as archive:
        archive.extractall(folder / "corpus", filter="data")
    engine = idiomary.open(folder / "index")
    engine.index(sorted((folder / "corpus").iterdir()))
    return engine


def search(engine):
    for query in SEARCHES:
        answer = engine.search(query, k=TOP)
        yield f"## {query}: {answer.total_uses} uses of {' '.join(each.api for each in answer.apis)}"
        yield from map(example_text, answer.idioms)


def ask(engine):
    for question in QUESTIONS:
        yield f"## {question}"
        yield "\n".join(f"{match.api}, {match.uses} uses" for match in engine.ask(question, k=5).matches)


def like(engine):
    for snippet in SNIPPETS:
        answer = engine.like(snippet, k=TOP)
        yield f"## {snippet}"
        yield from (f"# like {_place(each.place)}\n{each.code}" for each in answer.places)
        yield from map(example_text, answer.additions[:TOP])


def mine(engine):
    for mined in engine.mine(k=8).idioms:
        yield f"## {mined.api}"
        yield example_text(mined.idiom)


KINDS = [search, ask, like, mine]


def text_of(kind, engine):
    return "\n\n".join(kind(engine)) + "\n"


def file_of(kind):
    return HERE / "results" / f"{kind.__name__}.txt"


def example_text(idiom):
    """What the support counts is between angle quotes."""
    code = idiom.code
    for span in reversed(idiom.shared):
        code = f"{code[: span.start]}«{code[span.start : span.end]}»{code[span.end :]}"
    return "\n".join([f"# support {idiom.support}, {_place(idiom.sources[0])}", *idiom.imports, code])


def _place(place):
    return f"{place.repository}/{place.path}:{place.line}"
