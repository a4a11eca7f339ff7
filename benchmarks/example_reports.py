"""Remake the examples in reports/ from the demo.

python -m benchmarks.example_reports [DEMO_DIR]

Without the folder of an earlier `asd-vam demo`, the demo is run first.
"""

import io
import sys
import tempfile
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, ImageOps

from asd_vam.core.files import write_bytes
from asd_vam.core.settings import Settings
from asd_vam.features.extract import extract_features
from asd_vam.reports.style import PANEL, RULE
from asd_vam.workflows.demo import NEW_CHILDREN, SCREEN, VIDEO, demo
from asd_vam.workflows.screen import screen
from asd_vam.workflows.simulation import simulate_gaze, write_prolab_export

EXAMPLES = Path(__file__).parents[1] / "reports"
NAMES = {"case": "asd-like", "reference": "td-like", "inconclusive": "inconclusive"}
FURTHER_CHILDREN = 6
PREVIEW_DPI, GAP_PX = 100, 24


def new_children(folder: Path, scratch: Path) -> list[Path]:
    """The demo's new children, then more like its most ASD-like one: a single recording may well test typical."""
    video, rng = extract_features(folder / VIDEO, Settings()), np.random.default_rng(1)
    viewer = max(NEW_CHILDREN.values(), key=lambda child: child.geometric_share)
    further = [scratch / f"SIM-{201 + number}.tsv" for number in range(FURTHER_CHILDREN)]
    for path in further:
        write_prolab_export(path, path.stem, simulate_gaze(viewer, video, SCREEN, rng), video, SCREEN)
    return [*sorted((folder / "new-children").glob("*.tsv")), *further]


def reports_of(folder: Path, exports: list[Path], out: Path, language: str) -> dict[str, Path]:
    """The first report of each outcome, not a borderline one if there is another."""
    details = {"participants": folder / "new-children/participants.csv", "age_years": 4}
    done = screen(folder / "model.vam", exports, out, clinic=EXAMPLES / "clinic.yaml", language=language, **details)
    reports = {}
    for result, report in sorted(zip(done.results, done.reports, strict=True), key=lambda pair: pair[0].crosses_cutoff):
        reports.setdefault(NAMES[result.outcome], report)
    if missing := set(NAMES.values()) - set(reports):
        sys.exit(f"The demo gave no example of: {', '.join(sorted(missing))}.")
    return reports


def write_preview(pdf: Path, png: Path, pages: int) -> None:
    document = pypdfium2.PdfDocument(pdf.read_bytes())
    sheets = [ImageOps.expand(document[n].render(scale=PREVIEW_DPI / 72).to_pil(), 1, RULE) for n in range(pages)]
    width, height = sheets[0].size
    preview = Image.new("RGB", (pages * (width + GAP_PX) + GAP_PX, height + 2 * GAP_PX), PANEL)
    for number, sheet in enumerate(sheets):
        preview.paste(sheet, (GAP_PX + number * (width + GAP_PX), GAP_PX))
    data = io.BytesIO()
    preview.save(data, "PNG", optimize=True)
    write_bytes(png, data.getvalue())


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = Path(sys.argv[1]) if len(sys.argv) > 1 else demo(scratch / "demo").folder
        exports = new_children(folder, scratch)
        examples = reports_of(folder, exports, scratch / "en", "en")
        examples["asd-like-pt-BR"] = reports_of(folder, exports, scratch / "pt", "pt-BR")["asd-like"]
        examples["model-card"] = folder / "model.pdf"
        for stem, pdf in examples.items():
            write_bytes(EXAMPLES / f"{stem}.pdf", pdf.read_bytes())
            write_preview(pdf, EXAMPLES / f"{stem}.png", pages=1)
        write_preview(examples["asd-like"], EXAMPLES / "preview.png", pages=2)


if __name__ == "__main__":
    main()
