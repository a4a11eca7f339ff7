"""A study's screens against themselves."""

import math
from collections.abc import Iterator

from asd_vam.checking.findings import Problem, warning
from asd_vam.study.study import Study

# Real screens have pixels up to a fifth out of square. Swapped sides put the squarest screen, 5:4, over half out.
_MOST_OUT_OF_SQUARE = 1.4


def check_screens(study: Study) -> Iterator[Problem]:
    screens = {"The screen": study.screen} | {f"The screen of {name}": own.screen for name, own in study.sites.items()}
    for name, screen in screens.items():
        if screen is None:
            continue
        in_px, in_cm = math.log(screen.width_px / screen.height_px), math.log(screen.width_cm / screen.height_cm)
        if in_px * in_cm < 0 and abs(in_px - in_cm) > math.log(_MOST_OUT_OF_SQUARE):
            yield warning(
                f"{name} is {screen.width_px} × {screen.height_px} pixels but {screen.width_cm:g} × "
                f"{screen.height_cm:g} cm, so `width_cm` and `height_cm` seem to be swapped. Measure the screen again."
            )
