"""The maps on held-out pictures of saliency4asd, with the real backbone. It needs the extra `learned`.

ASD_VAM_DATA=... python -m benchmarks.maps
"""

import tempfile
import time

import asd_vam
from benchmarks.studies import folder_of


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        study = asd_vam.import_data("saliency4asd", folder_of("saliency4asd"), scratch)
        for features in ("default", "learned"):
            began_s = time.perf_counter()
            quality = asd_vam.saliency(study, features=features)
            print(f"{features}, in {time.perf_counter() - began_s:.0f} s", quality.table.round(3), sep="\n")
            print(quality.scanpaths, flush=True)
        print(quality.unexplained.table.round(3).T)


if __name__ == "__main__":
    main()
