"""Which families `importance` finds where the groups differ in one thing alone, and where their labels are shuffled.

python -m benchmarks.null_rates STUDY... [--plants faces colour] [--cohorts 10]

Children are simulated on each study's first video, and pass the usual gates. Only the test is run, since the ranking
does not enter it. The test's models use no label, so the shuffles of a cohort share them, and its gates.
"""

import argparse
from collections import Counter
from dataclasses import replace

import numpy as np

from asd_vam.research.blocks import blocks_of
from asd_vam.research.difference import ALPHA, group_differences
from asd_vam.research.importance import compared_people
from asd_vam.research.profiles import profiles_of
from asd_vam.study.study import read_study
from asd_vam.training.folds import shuffled_groups
from asd_vam.validation.crossval import with_sound_recordings
from benchmarks.planted import PLANTS, planted_cohort

SHUFFLES_PER_COHORT = 10


def named_blocks(study, plant, seed, shuffles):
    """What is named under the true labels, and then under each shuffle."""
    experiment = with_sound_recordings(planted_cohort(study, plant, seed), -1)
    blocks, (people, seen) = blocks_of(experiment.canvas.names), compared_people(experiment)
    profiles = profiles_of(experiment, people, seen, blocks)
    children, rng = [experiment.persons[index].participant for index in people], np.random.default_rng([seed, 1])
    for groups in ([child.group for child in children], *(shuffled_groups(children, rng) for _ in range(shuffles))):
        labelled = [replace(child, group=group) for child, group in zip(children, groups, strict=True)]
        # On shuffled labels any difference is a false one, so the wider test counts there.
        test = "p_beyond_others" if labelled == children else "p_value"
        p_values = group_differences(profiles, blocks, labelled, study.groups.case, seed)[test]
        yield [block for block, p_value in zip(blocks, p_values, strict=True) if p_value <= ALPHA]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("studies", nargs="+", type=read_study, metavar="STUDY")
    parser.add_argument("--plants", nargs="+", choices=PLANTS, default=list(PLANTS))
    parser.add_argument("--cohorts", type=int, default=10)
    options = parser.parse_args()
    for study in options.studies:
        for plant in options.plants:
            shuffles = SHUFFLES_PER_COHORT if plant == "faces" else 0
            runs = [list(named_blocks(study, plant, seed, shuffles)) for seed in range(options.cohorts)]
            found = Counter(block.family for true, *_ in runs for block in true if block.kind == "family")
            pixel = sum(any(block.level == "pixel" for block in true) for true, *_ in runs)
            print(
                f"{study.name}, {plant}: of {len(runs)} cohorts {dict(found.most_common())}; any pixel family {pixel}"
            )
            if shuffled := [named for _, *others in runs for named in others]:
                print(f"{study.name}: anything in {sum(map(bool, shuffled))} of {len(shuffled)} shuffles", flush=True)


if __name__ == "__main__":
    main()
