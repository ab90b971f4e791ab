import pytest

from idiomary.languages import FILE_RULES
from idiomary.sources import open_source


@pytest.mark.parametrize(
    ("others", "root", "path", "module"),
    [
        ([], "", "pkg/__init__.py", "pkg"),
        (["lib/pkg/__init__.py"], "", "lib/pkg/gap/a.py", "pkg.gap.a"),
        (["pkg/__init__.py", "pkg/gap/sub/__init__.py"], "", "pkg/gap/sub/a.py", "pkg.gap.sub.a"),
        ([], "", "scripts/util.py", "scripts.util"),
        ([], "", "my scripts/01-setup.v2.py", "my_scripts._01_setup_v2"),
        ([], "", "données/résumé.ipynb", "données.résumé"),
        (["src/acme/pkg/__init__.py"], "", "src/acme/pkg/a.py", "acme.pkg.a"),
        ([], "", "libs/one/src/acme/a.py", "acme.a"),
        (["src/__init__.py"], "", "src/data.py", "src.data"),
        (["pkg/__init__.py"], "", "pkg/src/a.py", "pkg.src.a"),
        (["pyproject.toml", "src/acme/pkg/__init__.py"], "src", "acme/pkg/a.py", "acme.pkg.a"),
        (["x-1.dist-info/RECORD", "google/api/__init__.py"], "", "google/api/a.py", "google.api.a"),
        (["x-1.dist-info/RECORD"], "", "x-1.data/purelib/x/a.py", "x.a"),
        (["pyvenv.cfg"], "", "lib/python3.12/site-packages/google/a.py", "google.a"),
        ([], "site-packages/google", "api/a.py", "google.api.a"),
        ([], "pkg", "__init__.py", "pkg"),
        (["pkg/__init__.py"], "pkg/gap/sub", "a.py", "pkg.gap.sub.a"),
        (["__init__.py", "app/pyproject.toml"], "app", "a.py", "a"),
    ],
)
def test_module_names(write, others, root, path, module):
    project = write([*others, f"./{root}/{path}"])
    with open_source(project / root, FILE_RULES, name="unrelated") as source:
        assert source.module(path) == module


def test_a_single_file_keeps_its_package(write):
    with open_source(write(["pkg/__init__.py", "pkg/a.py"]) / "pkg/a.py", FILE_RULES) as source:
        assert (source.name, source.module("a.py")) == ("a", "pkg.a")
