"""`screen`, from process start to PDF, against merely importing the usual libraries. The target is 2 times at most.

python -m benchmarks.screen_speed [MODEL RECORDING]

Without a model and a recording, the demo is run first and one of its new children is screened.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROUNDS = 7
IMPORTS = [sys.executable, "-c", "import pandas, matplotlib.pyplot, reportlab.platypus"]
ASD_VAM = [sys.executable, "-m", "asd_vam"]


def seconds(command: list[str | Path]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        inputs = sys.argv[1:]
        if not inputs:
            subprocess.run([*ASD_VAM, "demo", scratch], check=True, capture_output=True)
            inputs = [scratch / "model.vam", min((scratch / "new-children").glob("*.tsv"))]
        screen = [*ASD_VAM, "screen", *inputs, "--out", scratch / "timed", "--overwrite"]
        # In turns, so that both meet the same load. The first round fills the caches, and is left out.
        rounds = [(seconds(IMPORTS), seconds(screen)) for _ in range(ROUNDS + 1)][1:]
    imports_s, screen_s = map(median, zip(*rounds, strict=True))
    ratios = sorted(screening / importing for importing, screening in rounds)
    print(f"imports {imports_s:.2f} s, screen {screen_s:.2f} s (medians of {ROUNDS})")
    print(f"ratio {median(ratios):.2f} (from {ratios[0]:.2f} to {ratios[-1]:.2f}); the target is 2 at most")


if __name__ == "__main__":
    main()
