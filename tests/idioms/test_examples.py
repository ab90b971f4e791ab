"""What holds for every example, whichever patterns are chosen."""

import argparse
import ast
import inspect
import re
import tarfile

REPOSITORIES = ("alpha", "beta", "gamma")


def test_every_used_name_gets_sound_examples(indexed):
    sources = {f"{module.__name__}_.py": inspect.getsource(module) for module in (argparse, tarfile)}
    engine = indexed(sources)
    for word in sorted(engine.corpus().words())[::5]:
        answer = engine.search(word, k=3, method="exact")
        assert answer.idioms or not answer.total_uses, word  # a method may turn out to override nothing
        marked = [
            "".join(idiom.code[span.start : span.end] for span in idiom.shared) for idiom in answer.idioms
        ]
        assert len(set(marked)) == len(marked), word
        for idiom in answer.idioms:
            ast.parse(idiom.code)
            renamed = re.findall(rf"{word} as (\w+)", sources[idiom.sources[0].path])
            assert {word, *renamed} & set(re.findall(r"\w+", idiom.code)), idiom.code
            bounds = [bound for span in idiom.shared for bound in (span.start, span.end)]
            assert bounds == sorted(set(bounds)) != [], (word, idiom.code)
            assert bounds[-1] <= len(idiom.code)
            behind = engine.uses(word, idiom=idiom.id, limit=1000)
            assert 1 <= idiom.support <= behind.total
            assert (idiom.sources[0].path, idiom.sources[0].line) in {
                (use.path, use.line) for use in behind.uses
            }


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


def in_three(source):
    """Three repositories whose files differ only by `§`, so that they are no copies."""
    return {name: inspect.cleandoc("\n" + source).replace("§", name) for name in REPOSITORIES}


def first(engine, query):
    """The first example, with its repository's name put back to `§`."""
    idiom = engine.search(query, method="exact").idioms[0]
    return idiom.code.replace(idiom.sources[0].repository, "§"), idiom.support


def test_a_story_makes_its_input_uses_the_result_and_cleans_up(indexed):
    engine = indexed(
        **in_three("""
            import sqlite3
            def load():
                path = "§.db"
                conn = sqlite3.connect(path)
                cursor = conn.cursor()
                cursor.execute("select 1")
                report(§, compute(a, b))
                conn.close()
        """)
    )
    story = 'path = "§.db"\nconn = sqlite3.connect(path)\ncursor = conn.cursor()\ncursor.execute("select 1")'
    assert first(engine, "sqlite3.connect") == (story + "\n...\nconn.close()", 3)


def test_a_result_is_followed_through_self_into_another_method(indexed):
    engine = indexed(
        **in_three("""
            import threading
            class Counter:
                def __init__(self):
                    self.§ = threading.Lock()
                def add(self):
                    with self.§:
                        self.count += 1
        """)
    )
    code, support = first(engine, "threading.Lock")
    assert code.endswith("def add(self):\n        with self.§:\n            self.count += 1")
    assert support == 3


def test_a_module_variable_is_followed_into_its_functions(indexed):
    source = 'import re\nWORD = re.compile("§")\ndef words(text):\n    return WORD.findall(text)'
    assert first(indexed(**in_three(source)), "re.compile") == (source.removeprefix("import re\n"), 3)


def test_a_base_class_is_shown_with_the_members_that_most_subclasses_define(indexed):
    def module(name):
        return f"""
            from web import Handler
            class Page(Handler):
                route = "/{name}"
                def get(self):
                    return self.render("{name}")
                def only_{name}(self):
                    return 1
        """

    code, support = first(indexed(**{name: module(name) for name in REPOSITORIES}), "Handler")
    assert code.startswith('class Page(Handler):\n    route = "/§"\n')
    assert 'def get(self):\n        return self.render("§")' in code
    assert ("only_" in code, support) == (False, 3)


def test_a_decorator_is_shown_with_its_protocol(indexed):
    definition = (
        "@contextmanager\ndef §():\n    start()\n    try:\n        yield\n    finally:\n        stop()"
    )
    engine = indexed(**in_three("from contextlib import contextmanager\n" + definition))
    assert first(engine, "contextlib.contextmanager") == (definition, 3)


def test_an_exception_is_shown_with_what_raises_it(indexed):
    handled = "try:\n    § = json.loads(text)\nexcept json.JSONDecodeError:\n    § = None"
    assert first(indexed(**in_three("import json\n" + handled)), "json.JSONDecodeError") == (handled, 3)


def test_several_apis_may_meet_in_a_class(indexed):
    source = """
        import queue, threading
        class Worker(threading.Thread):
            def __init__(self):
                self.§ = queue.Queue()
        def alone():
            return queue.Queue()
    """
    answer = indexed(**in_three(source)).search("threading.Thread queue.Queue", method="exact")
    assert (answer.total_uses, answer.total_units) == (6, 3)
    assert re.match(r"class Worker\(threading.Thread\):.*queue.Queue\(\)", answer.idioms[0].code, re.DOTALL)


def test_the_commonest_use_is_first_and_each_later_one_adds_something(indexed):
    def module(name, options, step, count):
        function = 'def f{0}(text):\n    pattern = re.compile("{1}{0}"{2})\n    found = pattern.{3}(text)\n'
        return "import re\n" + "".join(
            function.format(number, name, options, step) for number in range(count)
        )

    def repository(name):
        return {"a.py": module(name, "", "match", 4), "b.py": module(name, ", flags=re.I", "split", 1)}

    engine = indexed(**{name: repository(name) for name in ("one", "two", "three")})
    usual, other = engine.search("re.compile", method="exact").idioms
    assert (usual.code.endswith("pattern.match(text)"), usual.support) == (True, 12)
    assert ("flags=re.I" in other.code, other.code.endswith("pattern.split(text)"), other.support) == (
        True,
        True,
        3,
    )


def test_a_path_on_someones_machine_is_not_the_example(indexed):
    engine = indexed(
        one='import pandas\ntable = pandas.read_csv("C:/a.csv")',
        two="import pandas\ntable = pandas.read_csv(file_name)",
    )
    assert first(engine, "pandas.read_csv") == ("table = pandas.read_csv(file_name)", 2)


def test_mine_puts_the_teams_own_conventions_first_and_leaves_tests_out(indexed):
    def module(number):
        return f"""
            import os
            from shop.db import session
            def save{number}(order):
                path = os.path.join(ROOT, "orders")
                with session() as db:
                    db.add(order)
        """

    fixture = "import pytest\n@pytest.fixture(scope='module')\ndef f{}():\n    yield 1"
    files = {"shop/__init__.py": "", "shop/db.py": "def session(): ..."}
    files |= {f"shop/m{number}.py": module(number) for number in range(4)}
    files |= {f"tests/test_{number}.py": fixture.format(number) for number in range(9)}
    assert [each.api for each in indexed(files).mine().idioms] == ["shop.db.session", "os.path.join"]


def test_mining_puts_generated_code_last(indexed):
    use = "from shop.db import {0}\ndef f{1}(order):\n    with {0}() as db:\n        db.{2}(order)\n"
    files = {"shop/__init__.py": "", "shop/db.py": "def session(): ...\ndef stub(): ..."}
    files |= {f"shop/m{n}.py": use.format("session", n, "add") for n in range(4)}
    files |= {f"shop/s{n}.py": "# DO NOT EDIT\n" + use.format("stub", n, "send") for n in range(40)}
    assert [each.api for each in indexed(files).mine().idioms] == ["shop.db.session", "shop.db.stub"]


def test_a_rarer_form_with_a_step_does_not_displace_the_usual_one(indexed):
    usual = "def read{0}(path):\n    with open(path) as file:\n        return json.load(file)\n"
    rarer = "def read{0}(file):\n    data = json.load(file, parse_int=int)\n    data.pop('key')\n"
    forms = [usual] * 21 + [rarer] * 10
    files = {f"m{number}.py": "import json\n" + form.format(number) for number, form in enumerate(forms)}
    assert [idiom.support for idiom in indexed(files).search("json.load").idioms] == [21, 10]
