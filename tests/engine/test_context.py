import ast
import random

import pytest

import idiomary
from idiomary.engine.context.text import count_tokens

TASK = "write a plugin that adds a command"
CORE = '''
    class Plugin:
        """The base of every plugin, which may add a command or a menu."""

        def commands(self): ...

        def start(self, app): ...

    def add_command(app, name, action):
        """Offer an action on the command line."""

    def run_tool(arguments, timeout=60):
        """Run a program in the sandbox."""
    '''
PLUGIN = '''
    import logging
    from deck.core import Plugin, add_command, run_tool

    log = logging.getLogger(__name__)
    UNREAD = 1

    class {0}Plugin(Plugin):
        """Adds the {1} command."""

        name = "{1}"

        def start(self, app):
            log.info("starting")
            add_command(app, "{1}", self.act)

        def act(self):
            return run_tool(["{1}"])
    '''
FILTERS = """
    from deck.registry import Registry

    register = Registry()

    @register.filter
    def shout(text):
        return text.upper()

    @register.filter
    def whisper(text):
        return text.lower()
    """
DECK = {
    "deck/__init__.py": "",
    "deck/core.py": CORE,
    "deck/registry.py": 'class Registry:\n    def filter(self, function):\n        """Add a filter."""',
    "deck/texts.py": FILTERS,
    **{
        f"deck/extras/{name.lower()}.py": PLUGIN.format(name, name.lower())
        for name in ("Backup", "Deploy", "Lint")
    },
    "scripts.py": "import csv, subprocess\n\ndef f(a):\n    subprocess.run(a), filter(a, a), csv.reader(a)",
}
RIVAL = {path.replace("deck", "board"): text.replace("deck", "board") for path, text in DECK.items()}


def test_a_task_gets_a_typical_subclass_and_then_the_apis_in_it(indexed):
    answer = indexed(DECK).context(TASK)
    skeleton = answer.skeletons[0]
    assert (skeleton.family, skeleton.family_size) == ("deck.core.Plugin", 3)
    assert (skeleton.source.path, skeleton.source.line) == ("deck/extras/backup.py", 7)
    assert skeleton.imports == ["import logging", "from deck.core import Plugin, add_command, run_tool"]
    assert [line.strip() for line in skeleton.code.splitlines() if line.strip()] == [
        "log = logging.getLogger(__name__)",
        "...",
        "class BackupPlugin(Plugin):",
        'name = "backup"',
        "def start(self, app):",
        'log.info("starting")',
        'add_command(app, "backup", self.act)',
        "def act(self):",
        'return run_tool(["backup"])',
    ]
    entries = {entry.api: entry for entry in answer.entries}
    assert next(iter(entries)) == "deck.core.Plugin"
    assert entries["deck.core.run_tool"].signature == "run_tool(arguments, timeout=60)"
    assert entries["deck.core.run_tool"].summary == "Run a program in the sandbox."
    assert answer.text.index(skeleton.code) < answer.text.index("## deck.core.Plugin")


def test_a_registered_function_is_the_model_and_a_builtin_namesake_is_no_answer(indexed):
    answer = indexed(DECK).context("write a text filter")
    assert answer.skeletons[0].code.startswith("register = Registry()")
    assert "@register.filter" in answer.skeletons[0].code
    assert all(entry.api.startswith("deck.") for entry in answer.entries)


def test_the_nearest_sibling_is_chosen(indexed):
    engine = indexed(DECK)
    for word in ("deploy", "lint"):
        assert (
            engine.context(f"write a plugin to {word}").skeletons[0].source.path == f"deck/extras/{word}.py"
        )


def test_a_named_project_narrows_the_answer(indexed):
    engine = indexed(one=DECK, two=RIVAL)
    for name, package in {"deck": "deck", "board": "board", "one": "deck", "two": "board"}.items():
        answer = engine.context(f"write a {name} plugin")
        apis = [each.api for each in (*answer.skeletons, *answer.entries)] + answer.related
        assert {api.partition(".")[0] for api in apis} == {package}


def test_a_base_class_need_not_be_indexed(indexed):
    extras = {path: text for path, text in DECK.items() if "extras" in path}
    answer = indexed({path.replace("deck", "ours"): text for path, text in extras.items()}).context(TASK)
    assert answer.skeletons[0].family == "deck.core.Plugin"


def test_a_plain_question_gets_its_library_api(indexed):
    answer = indexed(DECK).context("read a csv file")
    assert (answer.skeletons, answer.entries[0].api) == ([], "csv.reader")


def test_a_library_class_is_subclassed_only_if_the_task_asks_for_a_definition(indexed):
    handler = "class {0}Handler(logging.Handler):\n    def emit(self, record):\n        print(record)\n"
    engine = indexed("import logging\nlogging.Handler()\n" + "".join(map(handler.format, "ABCD")))
    assert not engine.context("make a logging handler").skeletons
    assert engine.context("make a custom logging handler").skeletons[0].family == "logging.Handler"


def test_a_projects_own_topic_gets_its_code_though_a_library_shares_the_words(indexed):
    source = 'import shutil\ndef copy_static_{0}(a):\n    """Copy the static {0}."""\n    shutil.copy(a, {0})'
    engine = indexed({f"shop/n{n}.py": source.format(n) for n in range(9)})
    answer = engine.context("copy the static assets")
    assert answer.skeletons[0].api.startswith("shop.n")
    plain = engine.context("copy a file to another folder")
    assert (plain.skeletons, plain.entries[0].api) == ([], "shutil.copy")


def test_a_library_api_that_may_be_all_that_is_needed_precedes_the_skeletons(indexed):
    source = 'import lzma\ndef store_{0}(a):\n    """Compress the {0}."""\n    lzma.compress(a, {0})'
    answer = indexed({f"shop/n{n}.py": source.format(n) for n in range(9)}).context("compress")
    assert answer.skeletons
    assert answer.text.startswith("## lzma.compress\n")


def test_a_widely_used_api_is_shown_by_a_caller_and_found_by_its_initials(indexed):
    caller = "from stats.models import OLS\n\ndef study{0}(y):\n    return OLS(y, {0}).fit().{1}"
    callers = {f"stats/s{n}.py": caller.format(n, "resid" if n == 7 else "params") for n in range(12)}
    engine = indexed(
        {"stats/__init__.py": "", "stats/models.py": "class OLS:\n    def fit(self): ...", **callers}
    )
    answer = engine.context("get the residuals of ordinary least squares in stats")
    assert (answer.skeletons[0].api, answer.entries[0].api) == ("stats.s7.study7", "stats.models.OLS")


def test_a_long_body_keeps_what_siblings_do_with_its_guard_and_marks_the_rest(indexed):
    filler = "".join(f"        x{n} = {n}\n" for n in range(80))
    source = (
        "from deck.core import Plugin, add_command\nclass {0}Plugin(Plugin):\n    def start(self, app):\n"
        f"        name = app.title\n{filler}        if not name:\n            return\n"
        f"        add_command(app, name, {{0}})\n"
    )
    files = {f"deck/{name}.py": source.format(name) for name in "AB"}
    code = indexed(files | {"deck/core.py": CORE}).context(TASK).skeletons[0].code
    lines = [line.strip() for line in code.splitlines()[2:]]
    assert lines[0] == "name = app.title"
    assert "..." in lines[1:-1]
    assert lines[-1] == "add_command(app, name, A)"
    assert len(lines) < 8


def test_the_smallest_skeleton_still_calls_its_base_and_returns_its_result(indexed):
    steps = "".join(f"        plugin{n} = add_command(app, {n}, {{0}})\n" for n in range(40))
    source = (
        "from deck.core import Plugin, add_command\nclass {0}Plugin(Plugin):\n    def start(self, app):\n"
    )
    source += f"{steps}        super().start(app)\n        return app\n"
    engine = indexed({f"deck/{name}.py": source.format(name) for name in "AB"} | {"deck/core.py": CORE})
    code = engine.context(TASK, budget=200).skeletons[0].code
    assert code.endswith("        ...\n        super().start(app)\n        return app")


def test_overloads_and_special_functions_do_not_shift_the_definitions(indexed):
    source = '''
        from typing import overload
        def __getattr__(name): ...
        @overload
        def pack(a: int): ...
        def pack(a): return [a]
        def archive_invoices(folder):
            """Archive the paid invoices."""
            return pack(folder)
        '''
    engine = indexed({"books/__init__.py": source})
    assert engine.context("archive the invoices in books").skeletons[0].api == "books.archive_invoices"


def test_any_budget_holds_and_every_skeleton_parses(indexed):
    engine, rng = indexed(DECK), random.Random(1)
    for budget in (1, 100_000, *(rng.randrange(40, 900) for _ in range(25))):
        answer = engine.context(TASK, budget=budget)
        assert count_tokens(answer.text) == answer.tokens <= budget
        assert bool(answer.skeletons) or budget < 250
        for skeleton in answer.skeletons:
            assert ast.parse(skeleton.code).body
            assert skeleton.code in answer.text


@pytest.mark.parametrize(
    "task", ["write", "write a", "add .", "deck", "the of", "write a \ud800", "定义一个插件"]
)
def test_a_task_with_little_in_it_is_answered_or_explained(indexed, task):
    for engine in (indexed(DECK), indexed("x = 1")):
        answer = engine.context(task)
        assert answer.text or answer.note


def test_filters_choose_the_model_and_hidden_code_changes_nothing(indexed, write, tmp_path):
    engine = indexed(one=DECK, two=RIVAL)
    assert engine.context(TASK, visible=["one"]) == indexed(one=DECK).context(TASK)
    assert {each.source.repository for each in engine.context(TASK, repositories=["two"]).skeletons} == {
        "two"
    }
    assert [each.api for each in engine.context(TASK, paths=["lint.py"], repositories=["one"]).skeletons] == [
        "deck.extras.lint.LintPlugin"
    ]


def test_an_updated_index_answers_as_a_fresh_one(indexed, tmp_path):
    fresh = indexed(one=DECK, two=DECK)
    updated = idiomary.open(tmp_path / "updated")
    for name in ("two", "one"):
        updated.index(tmp_path / "corpus0" / name)
    assert updated.context(TASK) == fresh.context(TASK)


def test_ask_counts_the_possible_uses_of_a_method(indexed):
    source = '''
        class Parcel:
            def weigh(self):
                """Put it on the scales."""
        def post(a):
            a.weigh(), a.weigh()
        '''
    match = indexed(source).ask("put on the scales").matches[0]
    assert (match.api, match.uses, match.possible_uses) == ("main.Parcel.weigh", 0, 2)
