"""The paths of the files and folders in a course."""

import re
from collections.abc import Callable
from pathlib import Path


def label(locate: Callable[..., Path], *names: str) -> str:
    """A path as messages spell it: `label(sheet_file, "blatt1")` is `sheets/blatt1.toml`."""
    return locate(Path(), *names).as_posix()


def course_file(root: Path) -> Path:
    return root / "course.toml"


def secret_file(root: Path) -> Path:
    return root / "secret.txt"


def lock_file(root: Path) -> Path:
    return root / ".lock"


def decisions_lock_file(root: Path) -> Path:
    return root / ".cache" / "decisions.lock"


def sheets_root(root: Path) -> Path:
    return root / "sheets"


def sheet_names(root: Path) -> list[str]:
    """In natural order. Hidden files, such as the ._blatt1.toml that macOS leaves on a stick, are none."""
    return sorted((path.stem for path in sheets_root(root).glob("[!.]*.toml")), key=natural_key)


def natural_key(name: str) -> tuple[str, str]:
    """A sort key by which blatt2 comes before blatt10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name), name


def exercises_root(root: Path) -> Path:
    return root / "exercises"


def lib_root(root: Path) -> Path:
    return root / "lib"


def source_root(root: Path) -> Path:
    return root / "source"


def packed_file(root: Path, sheet: str, student: str) -> Path:
    return root / ".cache" / "packed" / sheet / student / f"{sheet}.zip"


def templates_root(root: Path) -> Path:
    return root / "templates"


def release_root(root: Path) -> Path:
    return root / "release"


def solutions_root(root: Path) -> Path:
    return root / "solutions"


def submissions_root(root: Path) -> Path:
    return root / "submissions"


def results_root(root: Path) -> Path:
    return root / "results"


def figure_cache(root: Path) -> Path:
    return root / ".cache" / "figures"


def sheet_file(root: Path, sheet: str) -> Path:
    return sheets_root(root) / f"{sheet}.toml"


def issued_file(root: Path, sheet: str) -> Path:
    return root / "issued" / f"{sheet}.json"


def papers_file(root: Path, sheet: str) -> Path:
    """The record of every paper that was printed with codes."""
    return root / "issued" / "printed" / f"{sheet}.json"


def own_paper_file(root: Path, sheet: str, student: str) -> Path:
    """A homework sheet with boxes and codes, for its student to print."""
    return release_folder(root, sheet) / student / f"{sheet}-paper.pdf"


def manifest_file(root: Path, sheet: str) -> Path:
    return root / ".cache" / f"{sheet}.json"


def print_inputs_file(root: Path, sheet: str) -> Path:
    return root / ".cache" / "printed" / f"{sheet}.json"


def hashes_file(root: Path, sheet: str) -> Path:
    return root / ".cache" / "graded" / f"{sheet}.json"


def release_folder(root: Path, sheet: str) -> Path:
    return release_root(root) / sheet


def solutions_folder(root: Path, sheet: str) -> Path:
    return solutions_root(root) / sheet


def submissions_folder(root: Path, sheet: str) -> Path:
    return submissions_root(root) / sheet


def scan_picture_file(root: Path, sheet: str, page: str) -> Path:
    return submissions_folder(root, sheet) / "scans" / f"{page}.jpg"


def overrides_file(root: Path, sheet: str) -> Path:
    return root / "overrides" / f"{sheet}.csv"


def owners_file(root: Path, sheet: str) -> Path:
    return root / "overrides" / f"{sheet}.owners.csv"


def rubric_file(root: Path, sheet: str) -> Path:
    return root / "overrides" / f"{sheet}.rubric.json"


def judged_file(root: Path, sheet: str) -> Path:
    return root / "overrides" / f"{sheet}.judged.json"


def sent_file(root: Path, sheet: str) -> Path:
    return root / "sent" / f"{sheet}.json"


def events_file(root: Path, sheet: str) -> Path:
    return root / "events" / f"{sheet}.jsonl"


def mail_log(root: Path) -> Path:
    return root / "sent" / "mail.jsonl"


def results_folder(root: Path, sheet: str) -> Path:
    return results_root(root) / sheet


def results_file(root: Path, sheet: str) -> Path:
    return results_folder(root, sheet) / "results.json"


def feedback_folder(root: Path, sheet: str) -> Path:
    return results_folder(root, sheet) / "feedback"


def paper_marks_file(root: Path, sheet: str, student: str) -> Path:
    return results_folder(root, sheet) / "papers" / f"{student}.json"


def exports_folder(root: Path, sheet: str) -> Path:
    return root / "exports" / sheet


def browser_folder(root: Path) -> Path:
    """Holds what staff upload and download in the browser. Its files are kept for a day."""
    return root / "exports" / ".browser"


def feedback_file(root: Path, sheet: str, student: str) -> Path:
    return feedback_folder(root, sheet) / f"{student}.html"


def unsolved_feedback_file(root: Path, sheet: str, student: str) -> Path:
    """The same page without its worked solutions, for the site while those have to wait."""
    return results_folder(root, sheet) / "feedback-without-solutions" / f"{student}.html"


def drawing_file(root: Path, sheet: str, file_hash: str, variable: str) -> Path:
    """The figures that running a plot answer drew, where the notebook had saved none."""
    return results_folder(root, sheet) / "drawings" / f"{file_hash[:16]}-{variable}.json"


def hand_ins_folder(root: Path, sheet: str) -> Path:
    return submissions_folder(root, sheet) / "site"


def site_root(root: Path) -> Path:
    return root / "site"


def signed_out_file(root: Path) -> Path:
    return site_root(root) / "signed-out.txt"


def site_links_file(root: Path) -> Path:
    return site_root(root) / "links.json"


def lti_key_file(root: Path) -> Path:
    return site_root(root) / "lti-key.pem"


def lti_accounts_file(root: Path) -> Path:
    return site_root(root) / "lti.json"


def answer_files_folder(root: Path, sheet: str) -> Path:
    return site_root(root) / "files" / sheet


def drafts_folder(root: Path, sheet: str) -> Path:
    return site_root(root) / "drafts" / sheet


def links_table(root: Path, *, staff: bool = False) -> Path:
    return root / "exports" / ("staff-links.csv" if staff else "links.csv")
