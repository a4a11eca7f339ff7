"""`asd-vam compose`: a preferential-looking video from a recipe."""

from pathlib import Path

from asd_vam.core.earlier import keeping_earlier
from asd_vam.core.errors import InputError
from asd_vam.core.yaml_files import read_record
from asd_vam.stimuli.composer import Composition, compose_video
from asd_vam.stimuli.recipe import Recipe


@keeping_earlier()
def compose(recipe: Path | str, out: Path | str) -> Composition:
    """Write the video `out`, with NAME.stimulus.yaml and NAME.match.json beside it."""
    recipe, out = Path(recipe), Path(out)
    if recipe.resolve() == (out.parent / f"{out.stem}.stimulus.yaml").resolve():
        raise InputError(f"{recipe}: the video's description would be written over it. Rename one of them.")
    return compose_video(read_record(Recipe, recipe), recipe.parent, out)
