"""An exam that was printed and written, ready to be scanned."""

import shutil

from school import School

from blattwerk.demo.exam import printed_pages, read_boxes, scanned, write_on
from blattwerk.files import dates
from blattwerk.generator.course.events import PaperGiven
from blattwerk.generator.issue.printed import read_printed
from blattwerk.grader.status import SheetRecords

EXAM = """exam = true
paper = { spares = 1, extra_sheets = 1, room_mm = 0 }
[[exercise]]
use = "three_datasets"
"""


class Hall(School):
    """Papers are called by their labels: s1, s2, the spare R1 and the extra sheet Z1."""

    def __init__(self, root, sheet=EXAM, **options):
        super().__init__(root, sheet, **options)
        self.generate(print_file=True, boxes=True)
        self.printed = read_printed(root, "b")
        self.codes = {paper.label: code for code, paper in self.printed.items()}
        files = [name for name in ("print", "extra") if (root / "release" / f"b-{name}.pdf").exists()]
        self._pages = {code: pages for file in files for code, pages in printed_pages(*self.open(), file)}

    def copy(self, root):
        hall = object.__new__(Hall)
        hall.__dict__ = self.__dict__ | {"root": shutil.copytree(self.root, root / "course")}
        return hall

    def pages(self, label, answers=None, name="Invented"):
        pages = [page.copy() for page in self._pages[self.codes[label]]]
        if answers is not None:
            write_on(pages, self.printed[self.codes[label]], name, answers)
        return pages

    def scan(self, pages, name="stack.pdf"):
        self.write(f"inbox/{name}", scanned(pages, name))
        return self.grade().results

    def records(self):
        return SheetRecords(*self.open())

    def paper(self, label):
        return self.records().papers.papers[self.codes[label]]

    def decide(self, kind, **fields):
        self.records().record(kind(time=dates.now(), by="ta", **fields))
        return self.grade().results

    def give(self, label, student):
        return self.decide(PaperGiven, paper=self.codes[label], to=student)

    def read(self, label, answers):
        self.records().record(*read_boxes(self.paper(label), answers, "ta"))
        return self.grade().results

    def right(self, student):
        return {variable: part["truth"] for variable, part in self.parts(student).items()}
