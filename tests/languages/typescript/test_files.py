"""Which files are read, what they are called, and how configuration reaches them."""

import json
import shutil
import tarfile

import pytest

import idiomary
from idiomary.languages import FILE_RULES, LANGUAGES
from idiomary.sources import open_source
from tests.hosts.repositories import commit_to


def manifest(**fields):
    return json.dumps({"name": "@acme/ui", **fields})


def modules(spec, **options):
    with open_source(spec, FILE_RULES, **options) as source:
        return {path: source.module(path) for path in source.paths}, dict(source.skipped)


def places(engine, api):
    return [f"{use.path}:{use.line}" for use in engine.uses(api).uses]


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        ({}, {"index.js": "", "lib/a.js": "/lib/a"}),
        ({"main": "dist/index.js"}, {"src/index.ts": "", "src/forms/index.ts": "/forms"}),
        ({"main": "build/src/main.js"}, {"src/main.ts": "", "src/a.test.ts": "/a.test"}),
        ({"module": "build/ui.module.js"}, {"src/UI.js": ""}),
        ({"exports": {"./icons": {"import": "./dist/esm/art/all.mjs"}}}, {"src/art/all.tsx": "/icons"}),
        ({"exports": {"./extras/*": "./examples/jsm/*"}}, {"examples/jsm/a/b.js": "/extras/a/b"}),
        ({}, {"src/a.ts": "/a", "src/a/index.ts": "/a/index", "a.test.ts": "/a.test"}),
        ({}, {"app/(shop)/[id]/my page.tsx": "/app/_shop_/_id_/my_page"}),
        ({"main": "dist/index.js"}, {"dist/index.js": "", "dist/index.d.ts": ""}),
        ({"main": 3, "exports": [None, {"a": 1}], "imports": "x"}, {"index.js": ""}),
    ],
)
def test_module_names(write, fields, names):
    root = write({"package.json": manifest(**fields), **dict.fromkeys(names, "")})
    assert modules(root) == ({path: "@acme/ui" + name for path, name in names.items()}, {})


@pytest.mark.parametrize("kind", ["commit", "archive", "subfolder"])
def test_configuration_is_read_from_every_kind_of_source(kind, write, tmp_path):
    spec = write(files := {"package.json": "\ufeff" + manifest(), "src/a.ts": ""})
    ref = "main" if kind == "commit" else None
    if ref:
        commit_to(spec := tmp_path / "ui.git", files)
    if kind == "archive":
        with tarfile.open(tmp_path / "ui.tgz", "w:gz") as archive:
            archive.add(spec, "package")
    spec = {"archive": tmp_path / "ui.tgz", "subfolder": spec / "src"}.get(kind, spec)
    assert list(modules(spec, ref=ref)[0].values()) == ["@acme/ui/a"]


def test_what_tools_make_is_skipped_and_reported(write):
    files = ["src/a.ts", "src/a.js", "lib/a.js", "lib/a.d.ts", "gen/b.js", "dist/x.js", "dist/setup.py"]
    files += ["build/release.js", "static/app.min.js", "node_modules/x/index.js", "web/c.js"]
    configuration = {"package.json": manifest(main="lib/a.js"), "web/package.json": "{,"}
    configuration["tsconfig.json"] = '{"compilerOptions": {"outDir": "./gen"}}'
    found, skipped = modules(write(dict.fromkeys(files, "") | configuration))
    assert sorted(found) == ["build/release.js", "dist/setup.py", "src/a.ts", "web/c.js"]
    assert skipped == {
        **dict.fromkeys(["dist", "gen", "lib", "src/a.js"], "build output"),
        "node_modules": "installed packages",
        "static/app.min.js": "minified or bundled",
        "web/package.json": "is not valid JSON",
    }


def test_minified_code_is_told_from_a_long_line_of_data(indexed):
    engine = indexed(
        {
            "packed.js": "function f(a){return JSON.parse(a)}" * 100,
            "data.js": f"export const table = JSON.parse('{'1234,' * 1000}');",
        }
    )
    assert places(engine, "JSON.parse") == ["data.js:1"]


@pytest.mark.parametrize(
    ("encoding", "found", "reason"),
    [("utf-8-sig", ["b.ts:3"], None), ("cp1252", ["b.ts:3"], "not UTF-8"), ("utf-16", [], "UTF-16")],
)
def test_files_as_people_save_them(encoding, found, reason, write, tmp_path):
    root = write({"package.json": manifest(), "a.ts": "export function f() {}"})
    (root / "b.ts").write_bytes('// é\r\nimport { f } from "./a";\r\nf();\r\n'.encode(encoding))
    engine = idiomary.open(tmp_path / "index")
    engine.index(root, embeddings=False)
    assert places(engine, "@acme/ui/a.f") == found
    problems = engine.status().repositories[0].problems
    assert [reason in problem.reason for problem in problems] == [True] * bool(reason)


@pytest.mark.parametrize(
    ("specifier", "configuration"),
    [
        ("util/text", {"tsconfig.json": '{"compilerOptions": {"baseUrl": "src"}}'}),
        ("@/util/text", {}),
        ("#text", {"package.json": manifest(imports={"#text": "./dist/util/text.js"})}),
        (
            "$u/text",
            {
                "tsconfig.json": '{"extends": ["./conf/tsconfig.base", "./tsconfig.json"]}',
                "conf/tsconfig.base.json": '{/* x */ "compilerOptions": {"paths": '
                '{"$u/*": ["no/*", "../src/util/*"],}}}',
            },
        ),
    ],
)
def test_aliases_lead_to_the_projects_own_files(indexed, specifier, configuration):
    files = {
        "src/util/text.ts": "export function cut() {}",
        "src/a.ts": f'import {{ cut }} from "{specifier}";\ncut();',
    }
    engine = indexed({"package.json": manifest(), **files, **configuration})
    assert places(engine, "@acme/ui/util/text.cut") == ["src/a.ts:2"]


def test_a_change_of_configuration_is_followed_and_survives_an_upgrade(write, tmp_path, monkeypatch):
    paths = '{"compilerOptions": {"paths": {"text": ["%s"]}}}'
    files = dict.fromkeys(["old.ts", "new.ts"], "export function cut() {}")
    files |= {"a.ts": 'import { cut } from "text"; cut();', "package.json": manifest()}
    root = write({**files, "tsconfig.json": paths % "old"})
    engine = idiomary.open(tmp_path / "index")
    engine.index(root, embeddings=False)
    write({"tsconfig.json": paths % "new"})
    assert engine.index(root, embeddings=False).repositories[0].parsed == 1
    assert (places(engine, "@acme/ui/old.cut"), places(engine, "@acme/ui/new.cut")) == ([], ["a.ts:1"])

    shutil.rmtree(root)
    monkeypatch.setattr(LANGUAGES["typescript"], "version", LANGUAGES["typescript"].version + 1)
    assert places(idiomary.open(tmp_path / "index"), "@acme/ui/new.cut") == ["a.ts:1"]
