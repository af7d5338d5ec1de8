"""Merging several PDFs into one."""

from io import BytesIO

from pypdf import PdfReader, PdfWriter


class PdfMerger:
    """Collects the pages of PDFs in the order in which they are added."""

    def __init__(self) -> None:
        self._writer = PdfWriter()

    @property
    def pages(self) -> int:
        return len(self._writer.pages)

    def add(self, pdf: bytes) -> None:
        reader = PdfReader(BytesIO(pdf))
        for page in reader.pages:
            self._writer.add_page(page)
        # Otherwise the writer keeps every source file in memory.
        self._writer.reset_translation(reader)

    def merged(self) -> bytes:
        output = BytesIO()
        self._writer.write(output)
        return output.getvalue()
