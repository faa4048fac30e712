"""Install the product outside the checkout, from a wheel and from a git URL, and use it there."""

import json
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def use(place: Path) -> None:
    """With a home of its own, so that no real store is touched."""
    home = Path(tempfile.mkdtemp(dir=place))
    shutil.copy(ROOT / "examples/sessions/claude-cart.jsonl", home)

    def command(*words: str) -> dict:
        line = [place / "venv/bin/session-import", *words, "--json"]
        return json.loads(
            subprocess.run(line, cwd=home, env={"HOME": str(home)}, stdout=subprocess.PIPE, check=True).stdout
        )

    command("export", "claude-cart.jsonl", "--output", "cart.json")
    assert command("validate", "cart.json")["valid"]
    assert command("import", "cart.json")["turns"] == {"kept": 2, "total": 2}
    command("install", "--agent", "claude", "--agent", "pi", "--agent", "opencode", "--yes")
    installed = [found for found in command("doctor")["installations"] if found["status"] == "installed"]
    assert len(installed) == 3
    assert all(probe["answers"] for found in installed for probe in found["probes"])
    (package,) = place.glob("venv/lib/*/site-packages/session_import")
    assert (package / "py.typed").exists()
    assert (package / "schemas/session.schema.json").exists()


with tempfile.TemporaryDirectory() as folder:
    place = Path(folder)
    venv.create(place / "venv")
    install = [*PIP, "--python", str(place / "venv/bin/python"), "install", "--no-compile"]
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", place, ROOT], check=True)
    subprocess.run([*install, *place.glob("*.whl")], check=True)
    use(place)
    subprocess.run([*install, "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}"], check=True)
    use(place)
    print("The wheel and the git URL both install and work.")
