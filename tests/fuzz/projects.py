"""Whole projects in Java, TypeScript and Go, with mangled configuration and code."""

import codecs
import json
import shutil
import sys
from contextlib import suppress

import idiomary
from idiomary.engine.names.parsing import is_name
from idiomary.errors import UnreadableFile
from idiomary.languages import FILE_RULES, LANGUAGES
from idiomary.sources import open_source
from tests.fuzz import braces
from tests.fuzz.mutations import RECURSION_LIMIT, mutate_bytes, mutate_json, mutate_text, showing

PROJECTS = sorted(path for kind in ("go", "java", "js", "ts") for path in braces.INPUTS.glob(f"{kind}-*"))
PLACES = ["", ".", "./", "..", "../..", "/", "*", "./*", "./**/*", "#a", "#a/*", "@a/b", "./src/index.ts"]
PLACES += ["./dist/index.js", "src", "./src/*", "./tsconfig.json", "a b", "é", "./1.2", "./a()", "\ud800"]
PIECES = [*braces.PIECES, *PLACES, "module ", "/v2", "std", "-", "~"]


def code_in(project):
    return sorted(path for path in project.rglob("*") if FILE_RULES.claimant(path.name))


def configuration_file(rng, name):
    def place():
        return rng.choice(PLACES)

    def table():
        return {place(): rng.choice([place(), [place()], {"import": place()}]) for _ in range(3)}

    if name == "package.json":
        fields = {"main": place(), "types": place(), "exports": table(), "imports": table()}
        content = {"name": rng.choice(["shop", "@acme/money", "3d", "a.js", place()]), **fields}
    else:
        options = {"baseUrl": place(), "outDir": place(), "paths": table()}
        content = {"extends": place(), "compilerOptions": options}
    text = json.dumps(mutate_json(rng, content) if rng.random() < 0.5 else content)
    text = "// why\nmodule example.com/shop\n\ngo 1.22\n" if name == "go.mod" else text
    for _ in range(rng.choice([0, 0, 1, 3])):
        text = mutate_text(rng, text, PIECES)
    data = text.encode(errors="surrogatepass")
    return mutate_bytes(rng, data) if rng.random() < 0.1 else data


def misconfigured(rng, original, folder):
    """Copy a project to the folder, and return the files of configuration that were put in."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(original, folder)
    code = code_in(folder)
    names = ["go.mod"] if code[0].suffix == ".go" else ["package.json", "tsconfig.json", "jsconfig.json"]
    written = {}
    for _ in range(rng.randint(1, 3)):
        path = rng.choice([folder, rng.choice(code).parent]) / rng.choice(names)
        path.write_bytes(written.setdefault(str(path), configuration_file(rng, path.name)))
    moved = rng.choice(code)  # Folders and files give their names to modules.
    target = moved.parent / rng.choice(["", "", "a b", "1.2", "é", "[id]", "(a)", "-", "a.", "class"])
    target.mkdir(exist_ok=True)
    moved.rename(target / (rng.choice(["", "", "[id].", "1", "+", "a b", "."]) + moved.name))
    return written


def configuration(folder):
    def run_case(rng):
        written = misconfigured(rng, rng.choice(PROJECTS), folder / "shop")
        with showing(written), open_source(folder / "shop", FILE_RULES) as source:
            json.dumps(source.skipped, ensure_ascii=False).encode()
            for path in source.paths:
                conventions = LANGUAGES[source.language(path)].conventions
                with suppress(UnreadableFile):
                    for module in [
                        source.module(path),
                        *source.import_targets(path, source.read(path)).values(),
                    ]:
                        assert is_name(f"{module}.a", conventions), f"no query can name {module!r}"

    return run_case


def project(folder):
    """An index that is updated to the project answers as a fresh one of a copy saved on Windows."""

    def run_case(rng):
        shutil.rmtree(folder)
        shutil.copytree(original := rng.choice(PROJECTS), shop := folder / "shop")
        idiomary.open(folder / "index").index(shop)
        written = misconfigured(rng, original, shop)
        for path in rng.sample(code := code_in(shop), len(code) // 2):
            text = mutate_text(rng, path.read_text("utf-8"), braces.PIECES)
            path.write_bytes(written.setdefault(str(path), text.encode(errors="replace")))
        with showing(written):
            answers = all_answers(shop, folder / "index")
            for path in code_in(shop) + list(shop.rglob("go.mod")) + list(shop.rglob("*.json")):
                data = path.read_bytes()
                if b"\r" not in data and not data.startswith(codecs.BOM_UTF8) and b"\0" not in data:
                    path.write_bytes(codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n"))
            assert all_answers(shop, folder / "windows") == answers

    return run_case


def all_answers(source, index):
    """Each name that the index offers must open, with the count that it showed."""
    engine = idiomary.open(index)
    problems = engine.index(source).repositories[0].status.problems
    for problem in problems:
        assert "could not be analysed" not in problem.reason, problem
    sys.setrecursionlimit(RECURSION_LIMIT)
    answers = [problems, engine.mine(k=3), engine.ask("get the total"), engine.context("add a shop")]
    offered = {each.name: each.uses for letter in "acdefjmprs" for each in engine.complete(letter).apis}
    for name, count in offered.items():
        uses = engine.uses(name)
        # After a syntax error, a keyword may have been taken for a name.
        assert uses.total == count or any("syntax" in each.reason for each in problems), name
        answers += [uses, engine.search(name, k=2), engine.show(name)]
    return answers
