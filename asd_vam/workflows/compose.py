"""`asd-vam compose`: a preferential-looking video from a recipe."""

from pathlib import Path

from asd_vam.core.earlier import keeping_earlier
from asd_vam.core.errors import InputError
from asd_vam.core.yaml_files import read_record
from asd_vam.stimuli.compose.composer import Composition, compose_video
from asd_vam.stimuli.compose.recipe import Recipe
from asd_vam.stimuli.records import description_path


@keeping_earlier()
def compose(recipe: Path | str, out: Path | str) -> Composition:
    """Build a preferential-looking video with targets. Returns its files, scenes, targets and measured match.

    Args:
        recipe: A recipe in YAML. Its clips are relative to it.
        out: The video's file, ending in .mp4. NAME.stimulus.yaml and NAME.match.json go beside it.

    Example:
        >>> made = asd_vam.compose("stimuli/demo.yaml", "demo.mp4")
        >>> print(len(made.targets), made.match.luminance.difference)
    """
    recipe, out = Path(recipe), Path(out)
    if out.name and recipe.resolve() == description_path(out).resolve():
        raise InputError(f"{recipe}: the video's description would be written over it. Rename one of them.")
    return compose_video(read_record(Recipe, recipe), recipe.parent, out)
