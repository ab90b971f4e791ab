"""Generate the protobuf stubs in `idiomary.rpc.v1` from `protos/`. A test fails if they drift.

Usage: python scripts/generate_stubs.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
STUBS = ROOT / "src/idiomary/rpc/v1"


def generate() -> dict[str, str]:
    """Each stub's file name and text."""
    protos = sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("protos/idiomary/v1/*.proto"))
    with tempfile.TemporaryDirectory() as out:
        command = [
            sys.executable,
            "-m",
            "grpc_tools.protoc",
            "-Iprotos",
            f"--python_out={out}",
            f"--pyi_out={out}",
        ]
        subprocess.run([*command, *protos], cwd=ROOT, check=True)
        # protoc would put the stubs in a package named like the wire's.
        return {
            path.name: path.read_text("utf-8")
            .replace("from idiomary.v1 import", "from idiomary.rpc.v1 import")
            .replace("DESCRIPTOR, 'idiomary.v1.", "DESCRIPTOR, 'idiomary.rpc.v1.")
            for path in Path(out, "idiomary/v1").iterdir()
        }


if __name__ == "__main__":
    for name, text in generate().items():
        (STUBS / name).write_text(text, "utf-8")
