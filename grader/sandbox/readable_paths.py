"""Which files students' code may read: Python's libraries and the system's, and nothing of ours."""

import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

OURS = "blattwerk"
PACKAGE_FOLDERS = ("site-packages", "dist-packages")
SHARED_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
SYSTEM_DATA = (
    "/dev/urandom",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup/cpu",
    "/sys/fs/cgroup/cpu.max",
    "/usr/share/fonts",
    "/usr/share/matplotlib",
    "/usr/share/zoneinfo",
)


def import_folders(search_path: Sequence[str]) -> list[Path]:
    """The standard library and installed packages. Other entries of sys.path may hold a course."""
    standard = Path(sysconfig.get_path("stdlib"))
    installed = [path for path in map(Path, search_path) if path.name in (*PACKAGE_FOLDERS, "lib-dynload")]
    return [path.resolve() for path in (standard, *installed) if path.is_dir()]


def readable(imports: Sequence[Path], prefix: Path, private: Sequence[Path]) -> set[Path]:
    """The files and folders to allow. Of a `private` folder, only the libraries inside it are allowed."""
    shared = [path.resolve() for path in (*map(Path, SHARED_LIBRARIES), prefix / "lib")]
    hidden = {
        *private,
        Path(__file__).parents[1],
        *map(Path, sys.modules[OURS].__path__),
        *(folder / name for folder in imports for name in (OURS, *PACKAGE_FOLDERS)),
        # Another Python may have its own Blattwerk.
        *(python for folder in shared for python in folder.glob("python*")),
    }
    hidden = {path.resolve() for path in hidden if path.exists()}
    mixed = {parent for path in hidden for parent in path.parents}
    seen: set[Path] = set()

    def allowed(path: Path) -> Iterator[Path]:
        # Landlock can only allow, so a folder with something hidden in it is allowed piece by piece.
        if path in seen or not path.exists() or (path in hidden and path not in imports):
            return
        seen.add(path)
        if path not in mixed:
            yield path
            return
        for child in path.iterdir():
            # A link that leads up and out must not open the tree that it leads to.
            if not child.is_symlink():
                yield from allowed(child)
            elif path in imports and child.resolve() not in mixed:
                yield from allowed(child.resolve())

    roots = (*imports, *shared, *(Path(name).resolve() for name in SYSTEM_DATA))
    return {path for root in roots for path in allowed(root)}
