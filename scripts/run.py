"""Set up `.venv` if that is needed, then run one of its programs: `python scripts/run.py pytest`."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if sys.platform == "win32" else "bin")


def set_up(extras: str) -> None:
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    receipts = [VENV / "installed[dev]", VENV / f"installed{extras}"]
    if any(receipt.exists() and receipt.read_text() == wanted for receipt in receipts):
        return
    print(f"Installing into {VENV} ...", file=sys.stderr)
    venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
    install = [str(BIN / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*install, "--editable", f".{extras}"], cwd=ROOT, check=True, stdout=sys.stderr)
    receipts[-1].write_text(wanted)


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    program, *arguments = sys.argv[1:]
    set_up("" if program == "session-import" else "[dev]")
    path = os.pathsep.join([str(BIN), os.environ.get("PATH", os.defpath)])
    return subprocess.call([str(BIN / program), *arguments], env={**os.environ, "PATH": path})


if __name__ == "__main__":
    sys.exit(main())
