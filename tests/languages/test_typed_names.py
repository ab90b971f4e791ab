"""The names that people type, where several languages are indexed."""

import pytest

EXPORT = "export function f() {}"


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"a.js": 'require("7zip").f()'}, "7zip.f"),
        ({"v1.2.js": EXPORT, "a.js": 'import {f} from "./v1.2"; f()'}, "shop/v1.2.f"),
        ({".rc.js": EXPORT, "a.js": 'import {f} from "./.rc"; f()'}, "shop/.rc.f"),
        ({"go.mod": "module a.com/b", "v1.2/a.go": "package v\nfunc f() { f() }"}, "a.com/b/v1.2.f"),
    ],
)
def test_a_module_s_path_may_hold_numbers_and_dots(files, name, indexed):
    engine = indexed(shop=files)
    assert engine.uses("f").apis[0].api == name
    assert engine.uses(name).total == 1


def test_suggestions_come_from_the_language_whose_library_is_named(indexed):
    engine = indexed(
        {"a.py": "import json\njson.loads(a)", "a.js": "import json from 'x'\njson.a(); b.load()"}
    )
    assert "json.loads" in [each.name for each in engine.uses("json.load").apis[0].suggestions]
