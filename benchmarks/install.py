"""Each way to install, in a new environment outside the checkout, then the demo from a cold cache.

python -m benchmarks.install [uv-wheel] [uv-git] [pip-wheel] [pip-git]

The git routes install what is committed. Where strace is installed, the first demo is also watched for connections.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
ROUTES = ("uv-wheel", "uv-git", "pip-wheel", "pip-git")
LIST_OPENCV = (
    "import importlib.metadata as m; print(*(d.name for d in m.distributions() if d.name.startswith('opencv')))"
)


def run(*command, folder: Path, **environment) -> str:
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return done.stdout.strip()


def try_route(route: str, wheel: Path, folder: Path, watch: bool) -> None:
    tool, source = route.split("-")
    scripts = folder / "ambiente é" / ("Scripts" if os.name == "nt" else "bin")
    package = wheel if source == "wheel" else f"git+{CHECKOUT.as_uri()}"
    run(sys.executable, "-m", "venv", scripts.parent, folder=folder)
    installer = ["uv", "pip", "install", "--python", scripts.parent] if tool == "uv" else [scripts / "pip", "install"]
    run(*installer, package, folder=folder)
    trace = folder / "calls.txt"
    watcher = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket,connect", "-o", trace] if watch else []
    began_s = time.perf_counter()
    run(*watcher, scripts / "asd-vam", "demo", "saída nova", folder=folder, ASD_VAM_CACHE=str(folder / "cache é"))
    seconds = time.perf_counter() - began_s
    reports = len(list(folder.glob("saída nova/reports/*.pdf")))
    opencv = run(scripts / "python", "-c", LIST_OPENCV, folder=folder)
    network = f", {trace.read_text().count('AF_INET')} network calls" if watch else ""
    print(f"{route}: demo in {seconds:.0f} s, {reports} reports, OpenCV wheels: {opencv}{network}", flush=True)


def main(routes: list[str]) -> None:
    with tempfile.TemporaryDirectory() as built:
        run("uv", "build", "--out-dir", built, folder=CHECKOUT)
        (wheel,) = Path(built).glob("*.whl")
        for route in routes:
            with tempfile.TemporaryDirectory(prefix="clínica ") as folder:
                try_route(route, wheel, Path(folder), watch=route == routes[0] and bool(shutil.which("strace")))


if __name__ == "__main__":
    main(sys.argv[1:] or list(ROUTES))
