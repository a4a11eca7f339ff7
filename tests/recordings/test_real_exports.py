"""Skipped without the real data."""

from benchmarks.reading import manifest_differences


def test_the_readers_agree_with_the_manifest(real_data):
    differences = {name: found for name, found in manifest_differences(real_data / "exports") if found}
    # The manifest overlooks the three fixations in this run's physioevents file.
    assert differences.pop("sub-EP10_ses-01_task-dots_run-01_recording-eye1_physio.tsv.gz") == {
        "vendor_fixations": (3, None)
    }
    assert "CURRENT_FIX_X" in differences.pop("dataviewer_fixations_infants_video_no_xy.csv")["refused"]
    assert not differences
