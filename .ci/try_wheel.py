"""Installs the built wheel, and then the checkout's last commit by its git URL, each in a new environment.

Away from the checkout, each must harvest, serve styled pages, and restore its own backup.
Its argument is a scratch folder.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

CHECKOUT = Path(__file__).resolve().parent.parent
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("SP_PORTAL_", "DATABASE_URL", "SEARCH_URL", "PYTHONPATH"))
}


def run(*command: str | Path, **environment: str) -> None:
    subprocess.run(command, cwd="/", env=ENVIRONMENT | environment, stdout=subprocess.DEVNULL, check=True)


def get(url: str, language: str = "en") -> str:
    with urlopen(Request(url, headers={"Accept-Language": language}), timeout=60) as reply:
        return reply.read().decode(errors="replace")


def install(requirement: str | Path, folder: Path) -> Path:
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "-qq", "--no-compile", "--constraint", CHECKOUT / "constraints.txt", requirement)
    return folder / "bin/sp-portal"


def try_demo(program: Path) -> None:
    command = [program, "demo", "--port", "0"]
    with subprocess.Popen(command, cwd="/", env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as demo:
        try:
            address = next(found[0] for line in demo.stdout or () if (found := re.search(r"http://[\d.:]+", line)))
            page = get(f"{address}/search?q=coral")
            assert "Tidewater" in page
            assets = set(re.findall(r'"(/static/[^"]+)"', page + get(f"{address}/admin/login/")))
            assert "/static/portal/portal.css" in assets
            assert all(get(address + path) for path in assets)
            assert "搜索" in get(address, "zh-hans")
        finally:
            demo.terminate()


def try_backup(program: Path, folder: Path) -> None:
    admin = ("--noinput", "--username", "admin", "--email", "admin@example.org")  # an empty portal is refused
    run(program, "createsuperuser", *admin, SP_PORTAL_HOME=str(folder / "first"))
    run(program, "backup", folder / "backup", SP_PORTAL_HOME=str(folder / "first"))
    run(program, "restore", folder / "backup", SP_PORTAL_HOME=str(folder / "second"))


def main(scratch: Path) -> None:
    run(sys.executable, "-m", "build", "--wheel", "--outdir", scratch, CHECKOUT)
    [wheel] = scratch.glob("sp_portal-*.whl")
    for name, requirement in {"wheel": str(wheel), "git": f"git+{CHECKOUT.as_uri()}"}.items():
        program = install(requirement, scratch / name)
        try_demo(program)
        try_backup(program, scratch / name)
        print(f"Installed from {requirement}, it harvests, serves and restores.", flush=True)


main(Path(sys.argv[1]).resolve())
