import gzip
import io
import stat
import tarfile
import zipfile

import pytest

from idiomary.errors import SourceError, UnreadableFile
from idiomary.languages import FILE_RULES
from idiomary.sources import limits, open_source


@pytest.fixture
def pack(tmp_path):
    """Write a zip or tar of {name: text} and of links, by its suffix."""

    def pack(filename, files, links=()):
        path = tmp_path / filename
        if path.suffix in (".zip", ".whl"):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, text in files.items():
                    archive.writestr(name, text)
                for name in links:
                    info = zipfile.ZipInfo(name)
                    info.external_attr = stat.S_IFLNK << 16
                    archive.writestr(info, "../elsewhere.py")
            return path
        with tarfile.open(path, "w" if path.suffix == ".tar" else f"w:{path.suffix[1:]}") as archive:
            for name, text in files.items():
                info = tarfile.TarInfo(name)
                info.size = len(text)
                archive.addfile(info, io.BytesIO(text.encode()))
            for name in links:
                info = tarfile.TarInfo(name)
                info.type, info.linkname = tarfile.SYMTYPE, "../elsewhere.py"
                archive.addfile(info)
        return path

    return pack


def test_a_wheel(pack):
    path = pack("acme_api-1.0-py3-none-any.whl", {"acme/api/__init__.py": "x", "acme/api/data.txt": ""})
    with open_source(path, FILE_RULES) as source:
        assert (source.name, source.location, source.paths) == (
            "acme_api",
            str(path),
            ["acme/api/__init__.py"],
        )
        assert (source.read(source.paths[0]), source.module(source.paths[0])) == (b"x", "acme.api")


@pytest.mark.parametrize("suffix", [".zip", ".tar", ".tar.gz", ".tar.bz2", ".tar.xz"])
def test_an_sdist_loses_its_top_folder_and_version(pack, contents, suffix):
    files = {
        "src/kit/z.py": "z" * 200_000,
        "PKG-INFO": "",
        "setup.py": "s",
        "e/pyvenv.cfg": "",
        "e/x/y.py": "",
    }
    path = pack(
        f"shop-kit-2.0rc1{suffix}", {f"./shop-kit-2.0rc1/{name}": text for name, text in files.items()}
    )
    assert contents(path) == {"setup.py": "s", "src/kit/z.py": "z" * 200_000}
    with open_source(path, FILE_RULES) as source:
        assert (source.name, source.module("src/kit/z.py")) == ("shop-kit", "kit.z")
        assert source.skipped == [("e", "virtual environment")]


def test_a_packed_package_keeps_its_folder(pack):
    with open_source(
        pack("chapter-2.zip", {"kit/__init__.py": "", "__MACOSX/kit/._a.py": ""}), FILE_RULES
    ) as source:
        assert (source.name, source.paths) == ("chapter-2", ["kit/__init__.py"])


@pytest.mark.parametrize("filename", ["a.zip", "a.tar.gz"])
def test_links_and_traversal_are_reported(pack, filename):
    unsafe = ["../up.py", "/absolute.py", "C:\\drive.py", "a/../../up.py"]
    with open_source(
        pack(filename, dict.fromkeys([*unsafe, "top/a.py"], ""), ["top/link.py"]), FILE_RULES
    ) as source:
        assert source.paths == ["a.py"]
        assert [(path, reason[:4]) for path, reason in source.skipped] == [
            *((name, "unsa") for name in unsafe),
            ("link.py", "link"),
        ]


@pytest.mark.parametrize("filename", ["a.zip", "a.tar.gz"])
def test_limits(pack, contents, monkeypatch, filename):
    path = pack(filename, {"a.py": "a" * 9000, "b.py": "b" * 4000, "c.py": "c" * 4000})
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 5000)
    with open_source(path, FILE_RULES) as source:
        with pytest.raises(UnreadableFile, match="too large: 9,000 bytes"):
            source.read("a.py")
        assert source.read("b.py") == b"b" * 4000
    with monkeypatch.context() as patch, pytest.raises(SourceError, match="over 2 members"):
        patch.setattr(limits, "MAX_ARCHIVE_MEMBERS", 2)
        contents(path)
    monkeypatch.setattr(limits, "MAX_ARCHIVE_BYTES", 7000)
    with pytest.raises(SourceError, match="expands to over"):
        contents(path)


@pytest.mark.parametrize(
    ("kind", "size", "message"),
    [(tarfile.REGTYPE, 1 << 30, "expands to over 256 MiB"), (tarfile.XHDTYPE, 1 << 27, "header is over")],
)
def test_a_bomb_is_refused_on_its_header_alone(tmp_path, contents, kind, size, message):
    info = tarfile.TarInfo("zeros")
    info.type, info.size = kind, size
    (tmp_path / "a.tgz").write_bytes(gzip.compress(info.tobuf()))
    with pytest.raises(SourceError, match=message):
        contents(tmp_path / "a.tgz")


@pytest.mark.parametrize(
    ("filename", "damage"),
    [
        ("a.zip", lambda data: data[:-30]),
        ("a.tar.gz", lambda data: data[:-4]),
        ("a.tar.xz", lambda data: b"not an archive"),
        ("a.tar", lambda data: data[:1024]),
        ("a.tar", lambda data: data.replace(b"b.py", b"c.py")),
    ],
)
def test_a_damaged_archive_is_an_error_rather_than_a_shorter_list(pack, contents, filename, damage):
    path = pack(filename, {"a.py": "a", "b.py": "b"})
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(SourceError, match="as an archive"):
        contents(path)


def test_one_damaged_zip_member_leaves_the_others(tmp_path):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.py", "first")
        archive.writestr("b.py", "second")
    path.write_bytes(path.read_bytes().replace(b"first", b"worst"))
    with open_source(path, FILE_RULES) as source:
        with pytest.raises(UnreadableFile, match="damaged"):
            source.read("a.py")
        assert source.read("b.py") == b"second"


def test_a_member_with_a_zeroed_header_is_not_taken_for_empty(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "shop.zip", "w") as archive:
        archive.writestr("a.py", "len(a)\n")
        archive.getinfo("a.py").CRC = archive.getinfo("a.py").compress_size = 0
    with open_source(path, FILE_RULES) as source, pytest.raises(UnreadableFile, match="cut short"):
        source.read("a.py")
