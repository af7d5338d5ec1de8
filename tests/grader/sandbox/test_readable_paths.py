from blattwerk.grader.sandbox.readable_paths import import_folders, readable


def test_libraries_inside_a_course_are_readable_but_neither_the_course_nor_blattwerk(tmp_path):
    home = tmp_path.resolve()
    site = "checkout/course/.venv/lib/python3.11/site-packages"
    wanted = {f"{site}/numpy/a.py", f"{site}/six.py", "python/lib/libz.so"}
    unwanted = {
        ".ssh/id",
        "checkout/exercises/a/exercise.py",
        "checkout/course/course.toml",
        f"{site}/blattwerk/exercises/a/exercise.py",
        f"{site}/blattwerk/generator/a.py",
        f"{site}/blattwerk/grader/a.py",
        "python/lib/python3.12/site-packages/blattwerk/a.py",
    }
    for name in wanted | unwanted:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).touch()
    (home / site / "up").symlink_to(home / "checkout")
    (home / site / "alias").symlink_to(home / site / "blattwerk")
    search_path = [str(home / name) for name in ("checkout", "checkout/course", site)]

    allowed = readable(import_folders(search_path), home / "python", [home, home / "checkout/course"])

    assert {n for n in wanted | unwanted if any((home / n).is_relative_to(a) for a in allowed)} == wanted
