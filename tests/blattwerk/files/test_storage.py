from concurrent.futures import ThreadPoolExecutor

from hypothesis import example, given
from hypothesis import strategies as st

from blattwerk.files.storage import decode, replacing, write_file

# The ä keeps a text in Windows-1252 from being valid UTF-8 by chance, as ß€ is.
GERMAN = st.text('abc XYZ;,="\n019äöüß€„“–', max_size=3000).map("{} ä.".format)


@given(GERMAN, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
@example("id,name\n" * 500 + "s1,Müller\n", "cp1252")
@example("id,name\n" * 500 + "s1,Müller\n", "utf-8")
@example("# coding: cp1252\nMüller\n", "utf-8")
def test_a_text_is_read_the_same_in_each_encoding_that_people_save(text, encoding):
    assert decode(text.encode(encoding), "file") == text


def test_two_threads_that_race_in_one_folder_each_write_their_own_file(tmp_path):
    with replacing(tmp_path / "first", racing=True) as file, ThreadPoolExecutor() as pool:
        file.write(b"one")
        pool.submit(write_file, tmp_path / "second", b"two", racing=True).result()
    assert [(tmp_path / name).read_bytes() for name in ("first", "second")] == [b"one", b"two"]
