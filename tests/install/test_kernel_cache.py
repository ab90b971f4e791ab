import os
from pathlib import Path

FOLDER = "from idiomary.kernel_cache import kernel_folder; print(kernel_folder())"
CALLER = """
from idiomary.compiled import kernel
from idiomary.neural.callee import answer

@kernel
def call():
    return answer()
"""
ARRAY_CALLER = """
import numpy as np
from idiomary.compiled import kernel

@kernel
def call():
    return np.argmax(np.arange(3))
"""
CALLEE = "from idiomary.compiled import subroutine\n\n@subroutine\ndef answer():\n    return {}\n"
CALL = "from idiomary.idioms.caller import call; print(call(), len(call.stats.cache_hits))"


def folder_of(installation, **variables):
    return Path(installation.python("-c", FOLDER, **variables).stdout.strip())


def add_kernel(installation, answer):
    (installation.site / "idiomary/idioms/caller.py").write_text(CALLER)
    (installation.site / "idiomary/neural/callee.py").write_text(CALLEE.format(answer))


def test_kernels_go_to_the_first_place_that_can_be_written(installation, read_only, tmp_path):
    assert folder_of(installation, NUMBA_CACHE_DIR=tmp_path / "chosen").is_relative_to(tmp_path / "chosen")
    assert folder_of(installation).is_relative_to(installation.site)
    read_only(installation.site)
    assert folder_of(installation, XDG_CACHE_HOME=tmp_path / "caches").is_relative_to(tmp_path / "caches")
    assert folder_of(installation).is_relative_to(installation.home / ".cache/idiomary")
    assert folder_of(installation, HOME="relative").is_relative_to(installation.temporary)
    read_only(installation.home)
    assert folder_of(installation).is_relative_to(installation.temporary)


def test_a_read_only_installation_hands_on_the_kernels_that_it_came_with(installation, read_only):
    add_kernel(installation, 1)
    assert installation.python("-c", CALL).stdout == "1 0\n"
    read_only(installation.site, installation.home)
    assert folder_of(installation).is_relative_to(installation.temporary)
    assert installation.python("-c", CALL).stdout == "1 1\n"


def test_a_place_that_others_can_write_to_is_not_used(installation, read_only):
    add_kernel(installation, 1)
    read_only(installation.site, installation.home)
    shared = installation.temporary / f"idiomary-kernels-{os.geteuid()}"
    shared.mkdir()
    shared.chmod(0o777)
    assert installation.python("-c", CALL).stdout == "1 0\n"
    assert not any(shared.iterdir())


def test_a_change_to_a_callee_in_another_file_renews_the_kernel(installation):
    add_kernel(installation, 1)
    assert [installation.python("-c", CALL).stdout for _ in range(2)] == ["1 0\n", "1 1\n"]
    outdated = folder_of(installation)
    add_kernel(installation, 22)
    assert installation.python("-c", CALL).stdout == "22 0\n"
    assert not outdated.exists()


def test_a_kept_kernel_runs_without_the_compilers_library(installation):
    (installation.site / "idiomary/idioms/caller.py").write_text(ARRAY_CALLER)
    script = f"import sys; {CALL}; print('numba.np.arraymath' in sys.modules)"
    assert installation.python("-c", script).stdout == "2 0\nTrue\n"
    assert installation.python("-c", script).stdout == "2 1\nFalse\n"
