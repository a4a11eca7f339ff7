"""What `importance` names when a difference is planted, and when the labels are shuffled and all is refitted.

python -m benchmarks.null_rates
"""

import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from asd_vam.core.parallel import in_threads
from asd_vam.research.importance import rank_features
from asd_vam.training.permutation import with_shuffled_labels
from tests.cohorts import experiment_of, write_picture_study

SHUFFLES, PLANTED_COHORTS = 100, 5


def named(experiment) -> list[str]:
    differences = rank_features(experiment, jobs=1).differences
    return list(differences["feature"][differences["differs"]])


def main() -> None:
    """Pictures of three discs, all features. Both groups give the red one half; the case group gives the blue 30%."""
    with tempfile.TemporaryDirectory() as folder:
        cohorts = [
            experiment_of(
                write_picture_study(Path(folder, str(seed)), 20, seed, (0, 0.3), red_share=0.5), learner="forest"
            )
            for seed in range(PLANTED_COHORTS)
        ]
    found = Counter(name for names in in_threads(named, cohorts, -1, "") for name in names)
    print(f"planted on blue, named in {PLANTED_COHORTS} cohorts: {dict(found.most_common())}", flush=True)
    quick = replace(cohorts[0], settings=cohorts[0].settings.model_copy(update={"trees": 10}))
    shuffled = in_threads(lambda number: named(with_shuffled_labels(quick, number)), range(SHUFFLES), -1, "")
    print(f"something is named in {sum(map(bool, shuffled))} of {SHUFFLES} label shuffles")


if __name__ == "__main__":
    main()
