"""The Typst compiler and its fonts, and joining PDFs."""

import re
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from io import BytesIO

import typst

from blattwerk.errors import BlattwerkError
from blattwerk.generator.render.markup.errors import MissingCharacter
from blattwerk.generator.render.markup.typst_maths import string

_BEYOND_LATIN = re.compile(r"[^\t\n -~\xa0-ž]")
_DATE_AND_ID = re.compile(rb"/CreationDate\(D:[^)]*\)|/ID\[<\w+><\w+>\]")
# Typst numbers the blocks that are made at one place in the source. Solutions use these functions instead of
# `pad` and `block`, so that the questions keep their numbers and Typst can reuse their layouts.
_ASIDE = "#let aside(..arguments) = pad(..arguments);#let aside-block(..arguments) = block(..arguments);"
_SCOPE = "(aside: aside, aside-block: aside-block)"


class Typesetter:
    """Compiles Typst source to PDF. Reuse it: with cached layouts, later sheets cost far less."""

    def __init__(self) -> None:
        # The sheet is set in Typst's built-in fonts. The system's fill in for other scripts.
        self._compiler = typst.Compiler()
        self._covered: dict[str, bool] = {}

    def compile(self, source: str, describe: Callable[[str], str] = str) -> bytes:
        """`describe` words Typst's error for the user."""
        self.check_fonts(source)
        # Typst reuses a layout only if its source stands at the same place in the file. All that `eval` makes
        # stands at the place of that call, so it no longer matters what came before on a student's sheet.
        with suppress(typst.TypstError):
            return self._run(f'{_ASIDE}#eval({string(source)}, mode: "markup", scope: {_SCOPE})')
        try:
            return self._run(_ASIDE + source)  # This error shows the line.
        except typst.TypstError as error:
            raise BlattwerkError(
                describe(f"Typst could not set the PDF: {error.diagnostic[:1000]}")
            ) from error

    def check_fonts(self, source: str) -> None:
        if missing := self.uncovered(source):
            raise MissingCharacter(
                f"No installed font has the character {missing[0]} (U+{ord(missing[0]):04X}), so the PDF "
                "cannot show it. Install a font that has it, such as one of the Noto fonts, or replace it, "
                "or leave pdf out, as with --format ipynb,md,html.",
                missing[0],
            )

    def _run(self, source: str) -> bytes:
        # Tags cost time and give screen readers no formulas. The HTML sheet does.
        pdf = self._compiler.compile(source.encode(), pdf_tags=False)
        assert isinstance(pdf, bytes)
        return pdf

    def forget(self) -> None:
        """Free the remembered layouts. Typst keeps those of its last ten runs, some megabytes a sheet."""
        for _ in range(11):
            self._compiler.compile(b"")

    def uncovered(self, text: str) -> list[str]:
        """The characters that would print as empty boxes."""
        found = set(_BEYOND_LATIN.findall(text))
        if new := found - self._covered.keys():
            are_covered = self._probe(new)  # Mostly all are, and each probe is a run of Typst.
            self._covered |= {each: are_covered or self._probe({each}) for each in new}
        return sorted(each for each in found if not self._covered[each])

    def _probe(self, characters: set[str]) -> bool:
        text = " ".join(f"a\\u{{{ord(each):x}}}" for each in sorted(characters))
        # Typst reports a missing glyph only when it writes PDF/A.
        source = f'#set document(date: datetime(year: 2000, month: 1, day: 1))\n#"{text}"'
        try:
            self._compiler.compile(source.encode(), pdf_standards="a-2b", pdf_tags=False)
        except typst.TypstError:
            return False
        return True


def count_pages(pdf: bytes) -> int:
    from pypdfium2 import PdfDocument

    with closing(PdfDocument(pdf)) as document:
        return len(document)


def join_pdfs(pdfs: Iterable[bytes], *, two_sided: bool = False) -> bytes:
    """One PDF from many. If it is `two_sided`, each of them starts on a fresh sheet of paper."""
    from pypdfium2 import PdfDocument

    with closing(PdfDocument.new()) as joined:
        for pdf in pdfs:
            with closing(PdfDocument(pdf)) as added:
                joined.import_pages(added)
                if two_sided and len(added) % 2:
                    joined.new_page(*added.get_page_size(0))
        if not len(joined):
            raise BlattwerkError("There is nobody to print a sheet for. Add students to roster.csv.")
        joined.save(saved := BytesIO())
    # The same pages are to give the same bytes. Spaces replace what differs, so that no offset moves.
    return _DATE_AND_ID.sub(lambda found: b" " * len(found[0]), saved.getvalue())
