"""A `.git` under a root cannot make the indexer read a repository outside the roots."""

import shutil
import subprocess

import pytest
from idiomary_indexer.reach import Reach

import idiomary
from idiomary.engine.indexing.updating import SourceSpec
from idiomary.errors import PermissionDenied

# Each script runs in the empty folder `code/shop`, and makes it a way to the repository `private`.
PRIVATE = "../../private"
INIT = "git init -q --template="
WAYS = {
    "gitdir file": f"echo 'gitdir: {PRIVATE}/.git' > .git",
    "link": f"ln -s {PRIVATE}/.git .git",
    "linked work tree": f'git -C {PRIVATE} worktree add -q --no-checkout "$PWD"',
    "commondir": f"{INIT}; echo ../{PRIVATE}/.git > .git/commondir",
    "alternates": f"git clone -qn --shared {PRIVATE} .",
    "alternates of alternates": f"git clone -qn --shared {PRIVATE} ../via; git clone -qn --shared ../via .",
    "bare with alternates": f"git clone -q --bare --shared {PRIVATE} .",
    "linked objects": f"{INIT}; rm -r .git/objects; ln -s ../{PRIVATE}/.git/objects .git/objects",
    "linked packs": f'{INIT}; ln -s "$PWD"/{PRIVATE}/.git/objects/pack/* .git/objects/pack',
    "work tree above": f"cp -r {PRIVATE}/.git ../..",
    "work tree above an empty .git": f"mkdir .git; cp -r {PRIVATE}/.git ../..",
}


def shell(script, folder):
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def shop(write):
    commit = "git -c user.name=A -c user.email=a@example.com commit -qm1"
    shell(f"{INIT}; git add .; {commit}; git repack -adq", write({"a.py": "len(secret)"}, "private"))
    return write({}, "code/shop")


@pytest.mark.parametrize("way", WAYS)
def test_a_repository_must_lie_within_the_roots(way, shop, tmp_path):
    shell(WAYS[way], shop)
    for location in (shop, shop / "a.py"):
        with pytest.raises(PermissionDenied, match="git repository"):
            Reach([shop.parent], []).check(str(location))
        Reach([tmp_path], []).check(str(location))


def test_linked_hooks_do_no_harm(shop, tmp_path):
    shell(f"{INIT}; ln -s ../{PRIVATE} .git/hooks", shop)
    Reach([shop], []).check(str(shop))


def test_a_repository_that_comes_to_point_outside_is_no_longer_synced(launch, shop, tmp_path):
    shell(f"git clone -q {PRIVATE} .", shop)
    server = launch(index=tmp_path / "index", root=shop.parent)
    client = idiomary.connect(server.address)
    client.index(SourceSpec(shop, ref="HEAD"), embeddings=False)
    shutil.rmtree(shop / ".git")
    shell(WAYS["gitdir file"], shop)
    for change in (lambda: client.sync("shop"), lambda: client.index(SourceSpec(shop, "again", "HEAD"))):
        with pytest.raises(PermissionDenied, match="--root"):
            change()
    assert client.sync().repositories == []
    assert server.logged("repository not synced", repository="shop")
