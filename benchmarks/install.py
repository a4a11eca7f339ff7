"""Each way to install, in a new environment outside the checkout, then the demo from a cold cache.

python -m benchmarks.install [uv-wheel] [uv-git] [pip-wheel] [pip-git] [lowest] [--kit-on PYTHON]...

It needs uv on the PATH. The git routes install what is committed.
`lowest` installs each library at its lower bound in pyproject.toml.
Where strace is installed, the first demo is also watched for connections. That demo's model then becomes a kit, whose
launcher sets itself up and screens a child. `--kit-on` also installs the kit's wheel with pip on a later Python.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
ROUTES = ("uv-wheel", "uv-git", "pip-wheel", "pip-git", "lowest")
LIST_OPENCV = (
    "import importlib.metadata as m; print(*(d.name for d in m.distributions() if d.name.startswith('opencv')))"
)
SCREEN = ("screen", "kit é/model.vam", "saída nova/new-children/SIM-102.tsv", "--age-years", "4", "--overwrite")


def run(*command, folder: Path, **environment) -> str:
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=folder, env=inherited | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return done.stdout.strip()


def new_environment(python: str, folder: Path) -> Path:
    run(python, "-m", "venv", folder, folder=folder.parent)
    return folder / ("Scripts" if os.name == "nt" else "bin")


def install(route: str, wheel: Path, folder: Path) -> Path:
    scripts = new_environment(sys.executable, folder / "ambiente é")
    uv = ["uv", "pip", "install", "--python", scripts.parent]
    installer = [scripts / "pip", "install"] if route.startswith("pip") else uv
    packages = [f"git+{CHECKOUT.as_uri()}" if route.endswith("git") else wheel]
    if route == "lowest":
        libraries = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
        packages += ["--resolution", "lowest-direct", "--no-build", *libraries]
    run(*installer, *packages, folder=folder)
    return scripts


def try_demo(route: str, scripts: Path, folder: Path, watch: bool) -> None:
    trace = folder / "calls.txt"
    watcher = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket,connect", "-o", trace] if watch else []
    began_s = time.perf_counter()
    run(*watcher, scripts / "asd-vam", "demo", "saída nova", folder=folder, ASD_VAM_CACHE=str(folder / "cache é"))
    seconds = time.perf_counter() - began_s
    reports = len(list(folder.glob("saída nova/reports/*.pdf")))
    opencv = run(scripts / "python", "-c", LIST_OPENCV, folder=folder)
    network = f", {trace.read_text().count('AF_INET')} network calls" if watch else ""
    print(f"{route}: demo in {seconds:.0f} s, {reports} reports, OpenCV wheels: {opencv}{network}", flush=True)


def try_kit(scripts: Path, folder: Path, later_pythons: list[str]) -> None:
    run(scripts / "asd-vam", "kit", "saída nova/model.vam", "--out", "kit é", folder=folder)
    launcher = folder / "kit é" / ("start-windows.cmd" if os.name == "nt" else "start-linux.sh")
    store = dict.fromkeys(("XDG_DATA_HOME", "LOCALAPPDATA"), str(folder / "dados é"))
    print("kit:", run(launcher, *SCREEN, "--out", "reports", folder=folder, **store).splitlines()[0], flush=True)
    for number, python in enumerate(later_pythons):
        later = new_environment(python, folder / f"later {number}")
        run(later / "pip", "install", *folder.glob("kit é/program/*.whl"), folder=folder)
        said = run(later / "asd-vam", *SCREEN, "--out", "reports", folder=folder).splitlines()[0]
        print(f"{run(python, '-V', folder=folder)}: {said}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("routes", nargs="*", default=ROUTES)
    parser.add_argument("--kit-on", action="append", default=[])
    asked = parser.parse_args()
    if unknown := set(asked.routes) - set(ROUTES):
        parser.error(f"{unknown}: choose from {ROUTES}")
    with tempfile.TemporaryDirectory() as built:
        run("uv", "build", "--out-dir", built, folder=CHECKOUT)
        (wheel,) = Path(built).glob("*.whl")
        for route in asked.routes:
            with tempfile.TemporaryDirectory(prefix="clínica ") as name:
                folder, is_first = Path(name), route == asked.routes[0]
                scripts = install(route, wheel, folder)
                try_demo(route, scripts, folder, watch=is_first and bool(shutil.which("strace")))
                if is_first:
                    try_kit(scripts, folder, asked.kit_on)


if __name__ == "__main__":
    main()
