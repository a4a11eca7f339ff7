"""Remake the examples in reports/ from the demo.

python -m benchmarks.example_reports [DEMO_DIR]

Without the folder of an earlier `asd-vam demo`, the demo is run first.
"""

import io
import sys
import tempfile
from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps

from asd_vam.core.files import write_bytes
from asd_vam.model.file import load_model
from asd_vam.reports.card.model_card import write_model_card
from asd_vam.reports.pdf.style import PANEL, RULE
from asd_vam.workflows.demo import demo
from asd_vam.workflows.screen import screen

EXAMPLES = Path(__file__).parents[1] / "reports"
NAMES = {"case": "asd-like", "reference": "td-like", "inconclusive": "inconclusive"}
PREVIEW_DPI, GAP_PX = 100, 24


def reports_of(folder: Path, exports: list[Path], out: Path, language: str) -> dict[str, Path]:
    details = {"participants": folder / "new-children/participants.csv"}
    done = screen(folder / "model.vam", exports, out, clinic=EXAMPLES / "clinic.yaml", language=language, **details)
    reports = {NAMES[result.outcome]: report for result, report in zip(done.results, done.reports, strict=True)}
    if missing := set(NAMES.values()) - set(reports):
        sys.exit(f"The demo gave no example of: {', '.join(sorted(missing))}.")
    return reports


def norms_report(folder: Path, exports: list[Path], out: Path) -> Path:
    """Of the child with the highest centile."""
    details = {"participants": folder / "new-children/participants.csv"}
    done = screen(folder / "norms/norms.vam", exports, out, clinic=EXAMPLES / "clinic.yaml", **details)
    pairs = zip(done.results, done.reports, strict=True)
    if not (ranked := [(result.centile, report) for result, report in pairs if result.centile is not None]):
        sys.exit("The demo's norms gave no centile.")
    return max(ranked)[1]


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
        exports = sorted((folder / "new-children").glob("*.tsv"))
        examples = reports_of(folder, exports, scratch / "en", "en")
        examples["asd-like-pt-BR"] = reports_of(folder, exports, scratch / "pt", "pt-BR")["asd-like"]
        examples["norms"] = norms_report(folder, exports, scratch / "norms")
        examples["model-card"] = scratch / "card.pdf"
        write_model_card(load_model(folder / "model.vam"), examples["model-card"])
        for stem, pdf in examples.items():
            write_bytes(EXAMPLES / f"{stem}.pdf", pdf.read_bytes())
            write_preview(pdf, EXAMPLES / f"{stem}.png", pages=1)
        write_preview(examples["asd-like"], EXAMPLES / "preview.png", pages=2)


if __name__ == "__main__":
    main()
