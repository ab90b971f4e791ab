"""What holds for every example, whichever patterns are chosen."""

import argparse
import ast
import inspect
import re
import tarfile


def test_every_called_name_gets_sound_examples(indexed):
    sources = {f"{module.__name__}_.py": inspect.getsource(module) for module in (argparse, tarfile)}
    engine = indexed(sources)
    for word in sorted(engine.corpus().words())[::3]:
        answer = engine.search(word, k=3, method="exact")
        assert answer.idioms, word
        for idiom in answer.idioms:
            calls = [node for node in ast.walk(ast.parse(idiom.code)) if isinstance(node, ast.Call)]
            renamed = re.findall(rf"{word} as (\w+)", " ".join(idiom.imports))
            assert {word, *renamed} & {ast.unparse(call.func).split(".")[-1] for call in calls}, idiom.code
            words = iter(re.findall(r"\w+", sources[idiom.sources[0].path]))
            assert all(each in words for each in re.findall(r"\w+", idiom.code)), idiom.code
            bounds = [bound for span in idiom.shared for bound in (span.start, span.end)]
            assert bounds == sorted(set(bounds)) != []
            assert bounds[-1] <= len(idiom.code)
            behind = engine.uses(word, idiom=idiom.id, limit=1000)
            assert 1 <= idiom.support <= behind.total
            assert idiom.sources[0] in behind.uses


def test_the_common_form_comes_with_its_companions(indexed):
    def project(name):
        return "import json\n" + "".join(
            f"def {name}{number}(path):\n    {name}_{number}_first()\n"
            f'    with open(path, encoding="utf-8") as f:\n        data = json.load(f)\n'
            for number in range(4)
        )

    engine = indexed(**{name: project(name) for name in ("one", "two", "three")})
    idiom = engine.search("json.load", method="exact").idioms[0]
    assert idiom.code == 'with open(path, encoding="utf-8") as f:\n    data = json.load(f)'
    assert (idiom.imports, idiom.support, idiom.repository_count) == (["import json"], 12, 3)


def test_an_example_of_several_apis_calls_them_all(indexed):
    engine = indexed("import os\nif not os.path.exists(a):\n    log(a)\n    os.makedirs(a)")
    code = engine.search("os.makedirs, os.path.exists", method="exact").idioms[0].code
    assert code.startswith("if not os.path.exists(a):\n")
    assert code.endswith("\n    os.makedirs(a)")


def test_a_later_example_is_cut_from_another_call(indexed):
    def module(name, count):
        return "import re\n" + "".join(
            f"def {name}{number}(a, b):\n    found = re.compile(a)\n"
            + "    found.match(b)\n    found.split(b)\n" * (number == 0)
            for number in range(count)
        )

    # The one call outside a test would suit the plain idiom and the richer one alike.
    tests = {name: {"test_it.py": module(name, 12)} for name in ("two", "three", "four")}
    plain, rich = indexed(one=module("one", 1), **tests).search("re.compile", method="exact").idioms
    assert (plain.code, plain.sources[0].repository) == ("found = re.compile(a)", "one")
    assert "found.split(b)" in rich.code
    assert rich.sources[0].repository != "one"
