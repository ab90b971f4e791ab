"""Git is the judge: a folder must list what `git ls-files` would."""

import random

import pytest

FOLDERS = ["", "a/", "a/b/", "a/b/a/", "b/", "build/", "b/build/", "x.py/"]
NAMES = ["a.py", "ab.py", "B.py", "é.py", "[a].py", "#a.py", "!a.py", "a b.py"]
PATTERNS = [
    *[
        "a",
        "a/",
        "/a",
        "/a/",
        "a/b",
        "b/",
        "build",
        "/build/",
        "x.py/",
        "a.py/",
        "*/",
        "*",
        "/*",
        "a/*",
        "*.py",
    ],
    *["**", "**/", "**/a", "a/**", "a/**/", "a/**/a.py", "**/b/**/a*", "**/a/**/a/**", "a**.py", "*/a.py"],
    *["?.py", "??.py", "*b*.py", "[ab].py", "[!a].py", "[^a-b]*", "[z-a].py", "[]a].py", "[[:upper:]].py"],
    *["[a.py", "\\[a].py", "#a.py", "\\#a.py", "\\!a.py", "a.py  ", "a.py\\ ", " a.py", "a\\ b.py", "a.py\\"],
    *["a.py\r", "é.py", "", "/", "a//b", "a[/]b", "[[:none:]].py", "[a-].py", "./a.py"],
    *["[[:a-b[[:alpha:]].py", "[[::]a].py", "[*-[:alpha:].py", "a/**\\/a.py", "a.py\0b"],
]


@pytest.fixture
def compare(write, git, contents, tmp_path):
    root = write([folder + name for folder in FOLDERS for name in NAMES])
    git(tmp_path, "init", "-q", "--bare", "judge.git")

    def compare(ignore_files):
        write(ignore_files)
        listed = git(root, "--git-dir=../judge.git", "--work-tree=.", "ls-files", "-zo", "--exclude-standard")
        expected = sorted(path for path in listed.split("\0") if path.endswith(".py"))
        if expected:  # A folder that ignores everything is indexed whole.
            assert list(contents(root)) == expected, ignore_files

    return compare


def test_each_pattern_agrees_with_git(compare):
    for pattern in PATTERNS:
        compare({".gitignore": f"{pattern}\n"})
        compare({".gitignore": f"\ufeff*.py\n!{pattern}"})


@pytest.mark.parametrize(
    "rules",
    ["*\n!*/\n!*.py", "build/**\n!build/a.py", "build/\n!build/a.py", "*\n!a/\n!a/*.py", "build\n!b/"],
)
def test_allow_lists_agree_with_git(compare, rules):
    compare({".gitignore": rules})


def test_nested_files_and_negations_agree_with_git(compare):
    rng = random.Random(0)
    for _ in range(150):
        compare(
            {
                f"{folder}.gitignore": "\n".join(rng.choice(["", "!"]) + p for p in rng.sample(PATTERNS, 4))
                for folder in ("", "a/", "a/b/")
            }
        )


def test_patterns_do_not_backtrack_without_end(write, contents):
    path = "a/" * 40 + "a" * 100 + ".py"
    root = write({".gitignore": "*a" * 30 + "b\n" + "**/a/" * 20 + "b\n", path: ""})
    assert list(contents(root)) == [path]


def test_tracked_files_are_indexed_though_a_pattern_matches(write, commit, contents):
    root = write({".gitignore": "build/\n*_pb2.py\n", "build/deep/kept.py": "", "api_pb2.py": ""})
    commit(root)
    write(["build/deep/new.py", "new_pb2.py", "new.py"])
    assert list(contents(root)) == ["api_pb2.py", "build/deep/kept.py", "new.py"]


def test_a_subfolder_inherits_rules_unless_they_ignore_it(write, git, contents):
    root = write(["app/a.py", "app/lib/b.py", "app/local.py", "app/gen.py", "build/a.py", "build/lib/b.py"])
    git(root, "init", "-q")
    write({".gitignore": "lib/\nbuild/\n/app/gen.py\n", ".git/info/exclude": "local.py\n"})
    assert list(contents(root / "app")) == ["a.py"]
    assert list(contents(root / "build")) == ["a.py", "lib/b.py"]


def test_ignoring_some_files_is_respected_even_if_none_is_left(write, contents):
    assert contents(write({".gitignore": "node_modules\n", "node_modules/gyp.py": ""})) == {}
