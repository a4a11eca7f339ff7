"""The demo's stimulus: a moving portrait beside a moving fractal, with targets. stimuli/demo.yaml is its recipe."""

from pathlib import Path

from asd_vam.stimuli.compose.composer import Composition, compose_video
from asd_vam.stimuli.compose.recipe import SAMPLE_PORTRAIT, Recipe, RecipeShot


def demo_recipe(seconds: float = 15) -> Recipe:
    """`seconds` is the time of the shots and their transitions. The targets add to it."""
    shots, transition_ms = 4 if seconds >= 8 else 2, 200
    shot = RecipeShot(
        social=SAMPLE_PORTRAIT, duration_s=round((seconds - (shots - 1) * transition_ms / 1000) / shots, 2)
    )
    return Recipe(
        name="demo", shots=(shot,) * shots, width_px=960, height_px=540, fill=True, transition_ms=transition_ms
    )


def write_demo_video(out: Path, seconds: float = 15) -> Composition:
    return compose_video(demo_recipe(seconds), out.parent, out)
