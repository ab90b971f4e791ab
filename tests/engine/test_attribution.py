"""Each use is found under the name of what it really uses, and under no other."""

import re
from pathlib import Path

import pytest


def sections(text, mark):
    first, *rest = re.split(rf"^{mark} (.+)\n", text, flags=re.MULTILINE)
    return first, dict(zip(rest[::2], rest[1::2], strict=True))


_, PROJECTS = sections(Path(__file__).with_name("attribution.txt").read_text("utf-8"), "===")


@pytest.mark.parametrize("project", PROJECTS)
def test_marked_lines_are_the_uses(project, indexed):
    main, others = sections(PROJECTS[project], "---")
    files = {"main.py": main, **others}
    marks = {
        (api, path, number, line)
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        for api in line.partition("#: ")[2].split()
    }
    engine = indexed(files)
    found = {
        (api, use.path, use.line, files[use.path].split("\n")[use.line - 1])
        for api in {api.removeprefix("!") for api, *_ in marks}
        for use in engine.uses(api).uses
    }
    expected = {mark for mark in marks if not mark[0].startswith("!")}
    assert not (wrong := found ^ expected), "\n".join(f"{mark in found=} {mark}" for mark in sorted(wrong))
