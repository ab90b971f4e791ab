from contextlib import ExitStack
from itertools import count

import pytest

from tests.hosts.stand_ins import TOKEN, GitHub, GitLab, serving
from tests.services.conftest import launch, launch_for_module  # noqa: F401
from tests.sources.conftest import git_config  # noqa: F401


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a stand-in. The first one's token goes in the environment."""
    numbers = count()
    with ExitStack() as started:

        def start(kind, **options):
            host = started.enter_context(serving(kind(tmp_path / f"host{(n := next(numbers))}", **options)))
            if not n:
                monkeypatch.setenv("IDIOMARY_HOST_TOKENS", f"{host.origin}={TOKEN}")
            return host

        yield start


@pytest.fixture(params=[GitHub, GitLab])
def host(request, start):
    return start(request.param)


@pytest.fixture
def github(start):
    return start(GitHub)
