"""Which of a sheet's notebooks a file is. Only a sheet with nbgrader source notebooks has several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import PurePosixPath

from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.record import Issued
from blattwerk.generator.model.source_notebook import SourceFolder, SourceNotebook, files_beside
from blattwerk.grader.intake.file_owners import Claim, Ids
from blattwerk.grader.intake.submission_index import Submission
from blattwerk.grader.notebooks.notebook_file import Notebook, read_notebook
from blattwerk.variables import prefix

OWN = ""  # the notebook that Blattwerk writes for a sheet's exercises; the others go by their entry's id
# Every student hands such files in again, so the results do not list them.
NOTHING_TO_MARK = "It was handed out, and has no graded cell."
LEAST_LIKENESS = 0.25
_DOCUMENTS = (".pdf", ".html", ".doc", ".docx", ".odt", ".zip", ".rar", ".7z", ".jpg", ".jpeg", ".heic")


@dataclass(frozen=True, eq=False)
class SheetNotebooks:
    folder: SourceFolder
    sheet: Sheet
    issued: Issued

    @cached_property
    def sources(self) -> dict[str, SourceNotebook]:
        """By entry."""
        entries = (each for each in self.sheet.entries if each.is_notebook and each.id in self.issued.entries)
        return {entry.id: self.folder.read(entry.use) for entry in entries}

    def of_notebook(self, notebook: Notebook) -> str | None:
        """The entry that a notebook answers, by its stamp or else its cells. None if it answers none."""
        found = self._labelled(notebook.stamps, "")
        if found is None:
            likeness = {id: _likeness(notebook, source) for id, source in self.sources.items()}
            found = max(
                (id for id in likeness if likeness[id] > LEAST_LIKENESS),
                key=likeness.__getitem__,
                default=None,
            )
        return OWN if found is None and not all(entry.is_notebook for entry in self.sheet.entries) else found

    def of_file(self, file: Submission) -> str | None:
        if not self.sources:
            return OWN
        if file.content.is_foreign(self.sheet.name):
            return None
        found = self._labelled(file.content.stamps, file.file) if file.content.kind != "other" else None
        if found is not None or file.content.kind != "notebook" or file.is_lost:
            return found
        if file.hash not in self._read:
            self._read[file.hash] = self.of_notebook(read_notebook(file.read(), file.file))
        return self._read[file.hash]

    @cached_property
    def _read(self) -> dict[str, str | None]:
        return {}

    def _labelled(self, stamps: Sequence[str] | frozenset[str], name: str) -> str | None:
        prefixes = {stamp.partition("-")[0] for stamp in stamps}
        stamped = {
            self._key(id) for id, entry in self.issued.entries.items() if prefix(entry.number) in prefixes
        }
        if len(stamped) == 1:
            return stamped.pop()
        name = PurePosixPath(name).name.casefold()
        return next((id for id, source in self.sources.items() if source.path.name.casefold() == name), None)

    def _key(self, entry: str) -> str:
        return entry if entry in self.sources else OWN

    def identify(self, claim: Claim) -> None:
        """Say which notebook a claim is about, and end it if the file holds nothing to mark."""
        if not self.sources:
            return
        claim.notebook = found = self.of_file(claim.file)
        if claim.state == "ignored" or claim.row:
            return
        is_data = claim.file.content.kind == "other" and self._was_handed_out(claim.file.file)
        if is_data or (found and not self.sources[found].graded):
            claim.end("ignored", NOTHING_TO_MARK)
        elif not claim.fault and (found is None or (found == OWN and OWN not in self._keys)):
            claim.notebook, claim.fault = None, f"It is none of the notebooks of {self.sheet.name}."
            claim.end("problem", claim.fault)

    @cached_property
    def _keys(self) -> list[str]:
        return [*dict.fromkeys(self._key(entry.id) for entry in self.sheet.entries)]

    def _was_handed_out(self, file: str) -> bool:
        """Whether the sheet came with this file. A zip arrives unpacked, so its name may be mid-path."""
        parts = file.split("/")
        spans = combinations(range(len(parts) + 1), 2)
        return any("/".join(parts[start:end]) in self._file_names for start, end in spans)

    @cached_property
    def _file_names(self) -> set[str]:
        folders = {source.path.parent: source for source in self.sources.values()}
        return {name for source in folders.values() for name in files_beside(source.path, source.settings)}

    def with_places(self, team: Ids, claims: list[Claim]) -> list[Claim]:
        """Assign each unrecognised file to one of the sheet's notebooks, so that the status can compare them.

        A PDF or an unreadable file may be meant to replace a missing or blank notebook, so it goes with that
        and needs a person. Any other file, such as a student's own module, goes with their latest notebook.
        """
        if all(claim.notebook is not None for claim in claims):
            return claims
        own = dict.fromkeys(self._key(id) for id in self.issued.students.get(team[0], ()))
        graded = [key for key in self._keys if key in own and (key == OWN or self.sources[key].graded)]
        notebooks = sorted((c for c in claims if c.is_notebook and c.notebook is not None), key=_recency)
        latest = notebooks[-1].notebook if notebooks else OWN
        done = {claim.notebook for claim in notebooks if not claim.is_blank}
        lacking = next((key for key in graded if key not in done), latest)
        return [
            replace(claim, notebook=lacking if _may_be_work(claim) else latest)
            if claim.notebook is None
            else claim
            for claim in claims
        ]


def _recency(claim: Claim) -> tuple[object, ...]:
    return not claim.is_blank, bool(claim.file.time), claim.file.time, claim.file.run


def _may_be_work(claim: Claim) -> bool:
    is_document = not claim.file.content.is_attachment or claim.file.file.lower().endswith(_DOCUMENTS)
    return claim.is_sure and is_document


def _likeness(notebook: Notebook, source: SourceNotebook) -> float:
    """The share of the source's ids and texts that the notebook has too."""
    ids, texts = {cell.grade_id for cell in notebook.cells}, {cell.source.strip() for cell in notebook.cells}
    handed_out = {cell.handed_out.strip() for cell in source.cells} - {""}
    return (len(ids & source.by_id.keys()) + len(texts & handed_out)) / max(
        1, len(source.by_id) + len(handed_out)
    )
