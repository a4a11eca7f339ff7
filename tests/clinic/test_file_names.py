from asd_vam.clinic.file_names import file_stem


def test_file_names_are_plain_and_distinct():
    ids = ["a/b", "a\\b", "C:b", "..", "", "NUL", "con.1", ".hidden", "end.", "ж" * 300, "ж" * 301, "a\0b", "A (2)"]
    stems = [file_stem(one) for one in ids]
    assert len(set(stems)) == len(ids)
    assert all(stem.replace("_", "").replace(" ", "").isalnum() and "_" in stem and len(stem) < 63 for stem in stems)
    assert [file_stem(one) for one in ("P-01.a", "João 2")] == ["P-01.a", "João 2"]
