"""What comes first among APIs that fit a question's words about equally."""

import pytest

from idiomary.engine.ask import ask

FRAMEWORK = {
    "forge/__init__.py": "",
    "forge/plugins.py": '''
        class AbstractPlugin:
            """Run a plugin command."""

        class BasePlugin:
            """Run a plugin command."""

        def guarded(function):
            """Check the permissions of a view."""

        def checked(function):
            """Check the permissions of a view."""

        def declare(kind):
            """Declare a message type."""

        def load(path):
            """Read the settings file."""

        def load_settings(path):
            """Call load to load the settings, and load them again when they change."""

        def fetch_or_fail(key):
            pass

        def fail(key):
            """Fetch a row, or fail if its key is missing."""

        class KMeans:
            pass

        def means(k):
            """The means of k groups."""
    ''',
    "forge/site.py": """
        from forge import plugins
        class Mail(plugins.BasePlugin): pass
        @plugins.guarded
        def page(): pass
        plugins.declare(1), plugins.load_settings(1), plugins.fail(1), plugins.KMeans(), plugins.means(1)
    """,
}
OTHER = {
    "anvil/__init__.py": '''
        def load(path):
            """Read the settings file."""

        def temper(blade):
            """Harden a blade."""
    ''',
    **{f"use{n}.py": "import anvil\nanvil.load(type(1))" for n in range(20)},
}


@pytest.fixture
def repositories():
    return {"smithy": FRAMEWORK, "tools": OTHER}


def apis(engine, question, **options):
    return [match.api for match in engine.ask(question, **options).matches]


@pytest.mark.parametrize(
    ("question", "api"),
    [
        ("load", "anvil.load"),
        ("forge.plugins.load", "forge.plugins.load"),
        ("how do I use AbstractPlugin", "forge.plugins.AbstractPlugin"),
        ("run a plugin command with AbstractPlugin", "forge.plugins.AbstractPlugin"),
        ("fetch_or_fail when the key of a row is missing", "forge.plugins.fetch_or_fail"),
        ("k-means", "forge.plugins.KMeans"),
    ],
)
def test_an_exact_name_comes_first(engine, question, api):
    assert apis(engine, question)[0] == api


def test_a_name_in_quotes_is_the_askers_data(engine):
    assert apis(engine, "harden the blade 'fetch_or_fail'") == ["anvil.temper"]


def test_a_class_that_the_task_works_on_is_not_the_answer(engine):
    assert apis(engine, "view permissions of an AbstractPlugin")[0] == "forge.plugins.guarded"


def test_an_exact_name_stays_within_the_libraries_asked_for(engine):
    assert apis(engine, "AbstractPlugin", libraries=["anvil"]) == []


@pytest.mark.parametrize(
    ("question", "used", "unused"),
    [("run a command", "BasePlugin", "AbstractPlugin"), ("permissions of a view", "guarded", "checked")],
)
def test_a_used_api_comes_before_an_unused_one(engine, question, used, unused):
    assert apis(engine, question)[:2] == [f"forge.plugins.{used}", f"forge.plugins.{unused}"]


def test_a_base_class_is_found_without_its_library_but_a_variable_is_not(indexed):
    engine = indexed("import forge\nclass Mail(forge.BasePlugin):\n    limit = forge.plugin_limit")
    assert apis(engine, "plugin", libraries=["forge"]) == ["forge.BasePlugin"]


def test_a_projects_own_api_comes_before_a_builtin_that_shares_a_word(engine):
    assert apis(engine, "type of a message")[:2] == ["forge.plugins.declare", "type"]
    assert apis(engine, "type")[0] == "type"


@pytest.mark.parametrize("ending", ["with forge", "in Forge", "in the smithy repository", "using `forge`"])
def test_a_named_project_narrows_the_answer(engine, ending):
    assert apis(engine, "read the settings file")[0] == "anvil.load"
    found = apis(engine, f"read the settings file {ending}")
    assert "forge.plugins.load" in found
    assert all(api.startswith("forge.") for api in found)


def test_a_named_project_that_has_nothing_does_not_narrow(engine):
    answer = engine.ask("harden a blade with forge")
    assert [match.api for match in answer.matches] == ["anvil.temper"]
    assert answer.note == "Nothing in forge matches, so these are from elsewhere."
    assert apis(engine, "bake a cake with forge") == []


def test_a_standard_module_narrows_only_when_it_is_called_one(indexed):
    engine = indexed('import random\ndef pick(): "Pick a sample."\npick(), random.sample()')
    assert "main.pick" in apis(engine, "pick a sample with random values")
    assert apis(engine, "pick a sample with the random module") == ["random.sample"]


def test_a_hidden_project_is_an_unknown_word(engine, indexed):
    alone = indexed(tools=OTHER)
    for question in ["harden a blade in smithy", "harden a blade with forge"]:
        assert ask(engine.corpus(["tools"]), question) == alone.ask(question)


def test_a_word_that_is_mostly_said_in_a_project_names_it(engine):
    assert apis(engine, "read the forge settings file")[0].startswith("forge.")
    assert engine.context("read the forge settings file").entries[0].api.startswith("forge.")


def test_a_projects_api_that_says_the_whole_question_precedes_a_well_known_one(indexed):
    callers = {f"r{n}": {"a.py": "import subprocess\n# run the command\nsubprocess.run(1)"} for n in range(8)}
    own = {"ops/fleet.py": 'def dispatch(name):\n    """Run a fleet command."""\ndispatch(1)'}
    engine = indexed(own=own, **callers)
    assert apis(engine, "run a fleet command")[:2] == ["ops.fleet.dispatch", "subprocess.run"]
    assert apis(engine, "run a shell command")[0] == "subprocess.run"


def test_precedents_supply_words_that_no_docstring_has(indexed):
    engine = indexed("import itertools, re\nre.sub(a, b, c), itertools.product(a, b), sorted(a), zip(a)")
    assert apis(engine, "remove the punctuation of a text")[0] == "re.sub"
    match = engine.ask("arrange some tuples by their second element").matches[0]
    assert (match.api, match.uses) == ("sorted", 1)
    assert "sorted(a)" in match.idiom.code
