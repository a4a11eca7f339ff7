import numpy as np
import pytest

from asd_vam.core.errors import CodedError
from asd_vam.core.text import as_utf8, decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("header", ["Recording timestamp [µs]", "João", "é"])
def test_one_accent_among_many_numbers(header, encoding):
    rng = np.random.default_rng(0)
    for rows in (0, 3, 50, 2000):
        text = header + "".join(f"\r\n{number}\t\tEye Tracker\tValid" for number in rng.integers(10**7, size=rows))
        assert decode(text.encode(encoding), "a.tsv") == text
        assert as_utf8(text.encode(encoding), "a.tsv") == text.encode()


def test_a_binary_file_is_refused_by_name():
    with pytest.raises(CodedError, match=r"a\.edf"):
        decode(bytes(range(128)) * 9, "a.edf")
