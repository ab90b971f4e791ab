"""The status page."""

import re

import httpx2

import idiomary


def test_what_is_left_out_on_purpose_is_listed_but_is_no_problem(write, tmp_path, serve):
    files = {"cart.py": "", "cart.rb": "", "local.py": "", ".gitignore": "local.py", "sales.ipynb": "no JSON"}
    idiomary.open(tmp_path / "index").index(write(files), embeddings=False)
    with serve("portal", "--http", "--index", tmp_path / "index") as address:
        page = httpx2.get(f"http://{address}/status", timeout=60, trust_env=False).text
    assert re.findall(r'href="#problems-1">(\d+)<', page) == ["1"]
    assert page.count("Skipped:") == 1
    assert "Ignored<span>1 source file" in page
    assert "Other languages<span>1 file: 1 Ruby" in page
