"""Odd text in every field of every query. Each gets an answer that can be sent, or an `IdiomaryError`."""

import json
import random
from dataclasses import asdict

import idiomary
from tests import programs
from tests.fuzz import braces, grammar, projects
from tests.fuzz.mutations import ODD_CHARACTERS, mutate_text, showing

LIBRARY = '''
import json, numpy as np
class Store:
    """Keeps the settings."""
    def read(self, path):
        """Read the settings from a file."""
        return json.load(open(path))
np.mean(Store().read("a"))
'''
NAMES = [*programs.APIS, "np.mean", ".read", "a.read", "open().read", "Store.read", "open", "store.Store", ""]
NAMES += [
    "json.load(f, 'a'), os.getcwd()",
    "@json.load",
    "Store().read",
    "self.a.read",
    "str.join",
    "df.groupby",
    ".store.read",
    "=json.load",
    "open(a, mode='r', encoding=name)",
    "np.mean(axis=)",
    "json",
]
NAMES += [
    "List#add", "List::add", "new ArrayList<>()", "Map$Entry", "@Test(timeout=)", "System.out.println",
    "List<String>.add", "int[]", "net/http.Get", "(*http.Client).Do", "crypto/rand.Int", "strings.ToUpper",
    "gopkg.in/yaml.v3.Marshal", "slices.Sort[T]", "<Button />", "node:fs.existsSync", "fetch(method=)",
    "@acme/money.Wallet.deposit", "Array.prototype.push", "a?.b", "$.ajax", "new Map<K, V>", "7zip.v1.2",
]  # fmt: skip
LANGUAGES = ["", "", "", "python", "java", "ts", "go"]
QUESTIONS = ["read the settings from a file", "`json.load` 'it' with np", "the", "读取 文件", "joinPath_2"]
PIECES = [
    *"()[]{}<>#!&~.,;:*+?|^$\\'\"`@%_=-/ \n0",
    "()",
    ".0",
    "..",
    "().",
    "self",
    "builtins.",
    "None",
    *NAMES,
]


def small_index(folder):
    """Two repositories, each in a segment of its own."""
    for seed, name in enumerate(["shop", "tools"]):
        (folder / name).mkdir()
        for path, text in (programs.repository(random.Random(seed), 2) | {"store.py": LIBRARY}).items():
            (folder / name / path).write_text(text)
        idiomary.open(folder / "index").index(folder / name)
    return folder / "index"


def mixed_engine(folder):
    engine = idiomary.open(small_index(folder))
    engine.index(projects.PROJECTS)
    return engine


def check_answer(ask):
    try:
        answer = asdict(ask())
    except idiomary.IdiomaryError as error:
        answer = str(error)
    json.dumps(answer, ensure_ascii=False).encode()


def query(folder):
    engine = mixed_engine(folder)
    idiom = engine.search("json.load").idioms[0].id

    def run_case(rng):
        def odd(*texts, rate=1.0):
            text = rng.choice(texts)
            if rng.random() < 0.05 * rate:
                unit = "".join(rng.choices([*PIECES, *ODD_CHARACTERS, "a", "a."], k=rng.randint(1, 3))) or "a"
                return text + unit * (rng.choice([900, 1900, 90_000, 200_000]) // len(unit))
            for _ in range(rng.choice([0, 1, 1, 2, 5]) * (rng.random() < rate)):
                text = mutate_text(rng, text, PIECES)
            return text

        def number():
            return rng.choice([1, 3] * 8 + [0, -1, 2**63])

        requests = {
            "search": lambda: {
                "apis": odd(*NAMES),
                "k": number(),
                "method": odd("exact", "hybrid", rate=0.1),
            },
            "uses": lambda: {
                "apis": [odd(*NAMES, rate=0.5)],
                "limit": number(),
                "page_token": odd("", "", "2", "9" * 11, rate=0.3),
                "idiom": odd(*[""] * 20, idiom, rate=0.03),
            },
            "show": lambda: {"api": odd(*NAMES)},
            "profile": lambda: {"apis": odd(*NAMES), "k": number()},
            "complete": lambda: {
                "prefix": odd(*(name[: rng.randint(0, 12)] for name in NAMES)),
                "k": number(),
            },
            "ask": lambda: {"question": odd(*QUESTIONS), "libraries": [odd("json")] * (rng.random() < 0.2)},
            "context": lambda: {"task": odd(*QUESTIONS), "budget": 100 * number()},
            "like": lambda: {"code": odd(grammar.module(rng).partition("\n")[2], *NAMES), "k": number()},
            "source": lambda: {"repository": odd("shop", rate=0.3), "path": odd("store.py")},
        }
        name = rng.choice(list(requests))
        request = requests[name]() | {
            "repositories": [odd("shop", "*-*", rate=0.3)] * (rng.random() < 0.2),
            "paths": [odd("*.go", "src/**/[a-z]*.java")] * (rng.random() < 0.1),
            "language": odd(*LANGUAGES, rate=0.02),
        }
        with showing((name, request)):
            check_answer(lambda: getattr(engine, name)(**request))

    return run_case


def snippet(folder):
    """A few lines from anywhere in a file, as they are pasted, whether or not their language is given."""
    engine = mixed_engine(folder)
    texts = [path.read_text("utf-8") for each in projects.PROJECTS for path in projects.code_in(each)]

    def run_case(rng):
        lines = (rng.choice(texts) if rng.random() < 0.8 else grammar.module(rng)).split("\n")
        start = rng.randrange(len(lines))
        code = "\n".join(lines[start : start + rng.choice([1, 3, 8, 100])])
        for _ in range(rng.choice([0, 0, 1, 2, 6])):
            code = mutate_text(rng, code, [*braces.PIECES, "\n```\n", "\n>>> ", "\u201c"])
        language = rng.choice(LANGUAGES)
        with showing((language, code)):
            check_answer(lambda: engine.like(code, language=language))

    return run_case
