"""What the tests give when the labels mean nothing, and when a difference is planted. Everything is refitted each time.

ASD_VAM_DATA=... python -m benchmarks.null_rates [simulated] [sitcom]
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from asd_vam.core.parallel import in_threads
from asd_vam.research.importance import rank_features
from asd_vam.training.permutation import permutation_aucs, with_shuffled_labels
from tests.cohorts import experiment_of, write_picture_study

SIMULATED_SHUFFLES, PLANTED_COHORTS, SITCOM_SHUFFLES, AUC_SHUFFLES = 100, 5, 20, 20


def named(experiment) -> list[str]:
    differences = rank_features(experiment, jobs=1).differences
    return list(differences["feature"][differences["differs"]])


def false_findings(name: str, experiment, shuffles: int) -> None:
    found = list(in_threads(lambda number: named(with_shuffled_labels(experiment, number)), range(shuffles), -1, ""))
    print(f"{name}: something is named in {sum(map(bool, found))} of {shuffles} label shuffles", flush=True)


def simulated() -> None:
    """Pictures of three discs, all features. Both groups look at the red one, and the case group at the blue too."""
    with tempfile.TemporaryDirectory() as folder:
        cohorts = [
            experiment_of(write_picture_study(Path(folder, str(seed)), per_group=20, seed=seed), trees=10)
            for seed in range(PLANTED_COHORTS)
        ]
    found = Counter(name for names in in_threads(named, cohorts, -1, "") for name in names)
    print(f"planted on blue, named in {PLANTED_COHORTS} cohorts: {dict(found.most_common())}", flush=True)
    false_findings("simulated", cohorts[0], SIMULATED_SHUFFLES)


def sitcom() -> None:
    study = Path(os.environ["ASD_VAM_DATA"]) / "sitcom-adults"
    aucs = permutation_aucs(experiment_of(study, learner="observed"), "participants", AUC_SHUFFLES, -1, None)
    print(f"sitcom, observed maps, {AUC_SHUFFLES} shuffles: AUC {np.mean(aucs):.3f}, sd {np.std(aucs):.3f}", flush=True)
    false_findings("sitcom", experiment_of(study, trees=10), SITCOM_SHUFFLES)


if __name__ == "__main__":
    parts = {"simulated": simulated, "sitcom": sitcom}
    for part in sys.argv[1:] or parts:
        parts[part]()
