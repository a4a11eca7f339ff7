"""`screen` from process start to PDF, and the page's "Download all", against merely importing the usual libraries.

python -m benchmarks.screen_speed DEMO

DEMO is a folder that `asd-vam demo` wrote.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.processes import ASD_VAM, command_seconds
from tests.web.client import PageClient

IMPORTS = [sys.executable, "-c", "import pandas, matplotlib.pyplot, reportlab.platypus"]
CHILDREN = 40


def page_seconds(demo: Path, exports: list[Path]) -> dict[str, float]:
    """Through the page's own requests, without a browser."""
    page, marks_s = PageClient(demo).choose("model.vam"), [time.perf_counter()]
    for export in exports:
        page.add(export.name, export.read_bytes())
    marks_s.append(time.perf_counter())
    for child in page.day["children"]:
        page.screen(child["id"], years="4")
    marks_s.append(time.perf_counter())
    assert len(page.download_all()[1]) == len(exports)
    marks_s.append(time.perf_counter())
    steps = ("adding the files", "typing ages and screening", "Download all")
    return {step: end_s - start_s for step, start_s, end_s in zip(steps, marks_s, marks_s[1:], strict=False)}


def main(demo: Path) -> None:
    exports = sorted(demo.glob("recordings/*.tsv"))[:CHILDREN]
    with tempfile.TemporaryDirectory() as scratch:
        for children, rounds in ((1, 9), (CHILDREN, 3)):
            screen = [*ASD_VAM, "screen", demo / "model.vam", *exports[:children], "--out", scratch, "--overwrite"]
            # In turns, so that both meet the same load. The first round fills the caches, and is left out.
            times = [(command_seconds(IMPORTS), command_seconds(screen)) for _ in range(rounds + 1)][1:]
            imports_s, screen_s = map(median, zip(*times, strict=True))
            ratios = sorted(screening / importing for importing, screening in times)
            print(
                f"screen, {children}: {screen_s:.2f} s against {imports_s:.2f} s; "
                f"{median(ratios):.2f} x (from {ratios[0]:.2f} to {ratios[-1]:.2f})",
                flush=True,
            )
    for step, seconds in page_seconds(demo, exports).items():
        print(f"the page, {CHILDREN}, {step}: {seconds:.2f} s; {seconds / imports_s:.2f} x")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
