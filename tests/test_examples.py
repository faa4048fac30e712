import subprocess
import sys

from support import ROOT


def run_example(name):
    return subprocess.run(
        [sys.executable, ROOT / "examples" / name], capture_output=True, encoding="utf-8", check=True
    ).stdout


def test_import_to_pi():
    output = run_example("import_to_pi.py")

    assert "user: The cart total is a cent short" in output
    assert "shop:[REDACTED:password]@db.example" in output
