import shutil
import sysconfig
from contextlib import ExitStack
from pathlib import Path

import pytest

import idiomary
from tests.services.launching import Service


@pytest.fixture(scope="session")
def sources(tmp_path_factory):
    """Real code: three packages of the standard library, each as a repository."""
    root, library = tmp_path_factory.mktemp("code"), Path(sysconfig.get_path("stdlib"))
    ignore = shutil.ignore_patterns("__pycache__")
    return [
        shutil.copytree(library / name, root / name, ignore=ignore) for name in ("email", "json", "logging")
    ]


@pytest.fixture(scope="session")
def index(sources, tmp_path_factory):
    """An index of `sources` that no test changes."""
    folder = tmp_path_factory.mktemp("reference") / "index"
    engine = idiomary.open(folder)
    engine.index(sources[:2])
    engine.index(sources[2])  # a second segment
    engine.warm_up()
    return folder


@pytest.fixture(scope="session")
def embedded(index):
    return idiomary.open(index)


def _launcher():
    with ExitStack() as started:
        services = []

        def launch(name=None, **flags):
            services.append(started.enter_context(Service(name, **flags)))
            return services[-1]

        yield launch
        for service in services:  # so that they stop side by side
            service.process.terminate()


launch = pytest.fixture(_launcher, name="launch")
launch_for_module = pytest.fixture(_launcher, name="launch_for_module", scope="module")
