"""Exams on paper: reading scans, and the keys that marking takes.

    python benchmarks/paper.py class [PAPERS]    time and memory of `grade` for papers of 12 pages
    python benchmarks/paper.py files PATH...     time a page for any scans
    python benchmarks/paper.py keys [STUDENTS [EXERCISE]...]   keys a box, pressed in Chromium

Nothing is printed or scanned: pages are rendered, and the handwriting is a font.
"""

import io
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from statistics import median
from typing import Any

import msgspec
import numpy as np
import pypdfium2 as pdfium
import zxingcpp
from harness import machine, make_course, measure, row
from PIL import Image

from blattwerk.demo.exam import BoxTexts, printed_pages, scanned, simulate_answers, write_on
from blattwerk.errors import BlattwerkError
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue import printed
from blattwerk.generator.issue.record import require_issued
from blattwerk.generator.release.generate import generate
from blattwerk.grader.grading.pipeline import grade
from blattwerk.grader.intake.scan_reader import ScanReader
from blattwerk.grader.status import SheetRecords
from blattwerk.workers import tune_process

EXAM = "klausur"
EXERCISES = ("three_datasets", "knn_formula", "misconceptions", "k_means", "quadratic")
PAGES, DPI, PAPERS_A_STACK = 12, 200, 100


def exam(
    folder: Path, students: int, names: Sequence[str] = EXERCISES, *, is_printed: bool
) -> tuple[Course, Sheet]:
    make_course(folder, students)
    entries = "".join(f'[[exercise]]\nuse = "{name}"\n' for name in names)
    paper = "paper = { spares = 0, extra_sheets = 0, room_mm = 46 }"
    write_file(
        folder / "sheets" / f"{EXAM}.toml", f'title = "Klausur"\nexam = true\n{paper}\n{entries}'.encode()
    )
    course = Course(folder)
    generate(course, sheet := course.sheet(EXAM), (), print_file=is_printed, workers=1)
    return course, sheet


def time_class(folder: Path, papers: int) -> None:
    """To save minutes, one paper is printed, and its pages get the codes of a whole class."""
    model_course, sheet = exam(folder / "model", 1, is_printed=True)
    ((code, clean),) = printed_pages(model_course, sheet)
    model = printed.read_printed(model_course.root, EXAM)[code]
    assert model.pages == PAGES, model.pages
    write_on(clean, model, "Invented", simulate_answers(model_course, sheet)[code])
    course, _ = exam(folder / "class", papers, is_printed=False)
    codes = {}
    for number, (id, record) in enumerate(require_issued(course.root, EXAM).students.items()):
        stamps = tuple(history[-1].stamp for history in record.values())
        code = f"{number:010}".translate(str.maketrans("0123456789", "ABCDEFGHIJ"))
        codes[code] = msgspec.structs.replace(model, holder=id, label=id, stamps=stamps)
    printed.add_printed(course.root, EXAM, codes)
    for start in range(0, papers, PAPERS_A_STACK):
        jpegs = _jpegs(clean, list(codes)[start : start + PAPERS_A_STACK])
        _write_stack(course.root / f"stack-{start}.pdf", jpegs)
    stacks = sorted(course.root.glob("stack-*"))
    cost = measure(["blattwerk", "grade", EXAM, *map(str, stacks)], course.root, "one")
    found = SheetRecords(course, sheet).papers
    assert len(found.papers) == papers and not found.problems
    row("Pages", "Stacks", "Processor time a page", "Memory")
    size = sum(stack.stat().st_size for stack in stacks) / 2**20
    row(
        papers * PAGES,
        f"{size:.0f} MB",
        f"{cost.processor / papers / PAGES * 1000:.0f} ms",
        f"{cost.megabytes:.0f} MB",
    )


def _jpegs(clean: list[Image.Image], codes: list[str]) -> Iterator[bytes]:
    per_mm, rng = DPI / 25.4, np.random.default_rng(0)
    size = round(printed.WIDTH * per_mm), round(printed.HEIGHT * per_mm)
    noisy = (np.asarray(page.resize(size)) * 0.93 + rng.normal(8, 3, size[::-1]) for page in clean)
    pages = [Image.fromarray(each.clip(0, 255).astype(np.uint8)) for each in noisy]
    for code in codes:
        for number, page in enumerate(pages, 1):
            for place, (x, y) in printed.CODE_PLACES.items():
                text, side = str(printed.PageCode(code, number, place)), round(printed.CODE_SIZE * per_mm)
                symbol = zxingcpp.create_barcode(text, zxingcpp.QRCode, ec_level="Q")
                modules = Image.fromarray(np.asarray(symbol.to_image(scale=8, add_quiet_zones=False)))
                page.paste(modules.resize((side, side)), (round(x * per_mm), round(y * per_mm)))
            page.save(file := io.BytesIO(), "JPEG", quality=60)
            yield file.getvalue()


def _write_stack(path: Path, jpegs: Iterator[bytes]) -> None:
    document = pdfium.PdfDocument.new()
    for jpeg in jpegs:
        page, image = document.new_page(595, 842), pdfium.PdfImage.new(document)
        image.load_jpeg(io.BytesIO(jpeg), inline=True)
        image.set_matrix(pdfium.PdfMatrix().scale(595, 842))
        page.insert_obj(image)
        page.gen_content()
        page.close()
    document.save(path)
    document.close()


def time_files(folder: Path, files: list[Path]) -> None:
    """Decoding each page, looking for its marks and keeping its picture. A page without codes costs most."""
    reader, pages, coded = ScanReader(folder, EXAM, False, lambda: None), 0, 0
    for name in ("stacks", "cut_outs"):  # Loading the libraries is not part of a page.
        import_module(f"blattwerk.grader.scans.{name}")
    start = time.process_time()
    for path in files:
        with path.open("rb") as file:
            content = reader.content(file, path.name, is_from_site=True)
        if content is None or content.fault:
            print(f"{path.name}: {content and content.fault}")
        pages += len(content.pages) if content else 0
        coded += sum(bool(page.paper) for page in content.pages) if content else 0
    if not pages:
        raise BlattwerkError("There was no page to read.")
    row("Files", "Pages", "With Blattwerk's codes", "Processor time a page")
    row(len(files), pages, coded, f"{(time.process_time() - start) / pages * 1000:.0f} ms")


def count_keys(folder: Path, students: int, names: Sequence[str]) -> None:
    """A TA who reads without error, in a window of 1400 by 900. Shift+Enter counts as two keys."""
    from playwright.sync_api import sync_playwright

    course, sheet = exam(folder, students, names, is_printed=True)
    written, papers = simulate_answers(course, sheet), printed.read_printed(folder, EXAM)
    for code, pages in printed_pages(course, sheet):
        write_on(pages, papers[code], "Invented", written[code])
        write_file(folder / "scans" / f"{code}.pdf", scanned(pages, code))
    grade(course, sheet, [folder / "scans"], workers=1)
    command = [sys.executable, "-m", "blattwerk", "review", EXAM, "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.findall(r"http://\S+", server.stdout.readline() if server.stdout else "")
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.set_viewport_size({"width": 1400, "height": 900})
                page.set_default_timeout(120_000)
                page.goto(address[0])
                boxes, keys, waits = _mark_all(page, written)
        finally:
            server.kill()
    for code, paper in SheetRecords(course, sheet).papers.papers.items():
        read = {variable: each.text for variable, each in paper.readings.items() if each.text}
        assert read == written[code], (read, written[code])
    row("Entered by", "Boxes", "Keys")
    for way, count in keys.items():
        row(way, boxes[way], count)
    row("All", boxes.total(), f"{keys.total()}, or {keys.total() / boxes.total():.2f} a box")
    print(f"A screen came after {median(waits):.0f} ms in the median, and {max(waits):.0f} ms at most.")


def _mark_all(page: Any, written: Mapping[str, BoxTexts]) -> tuple[Counter[str], Counter[str], list[float]]:
    boxes, keys, waits = Counter[str](), Counter[str](), []
    page.goto(f"{page.url}/boxes")
    while cards := page.locator(".box").all():
        waits.append(page.evaluate("performance.getEntriesByType('navigation')[0].responseEnd"))
        places = [card.get_attribute("data-address").split("/")[-2:] for card in cards]
        texts = [None if name == printed.COVER else written[code].get(name, "") for name, code in places]
        ways = [_keys_for(card, text) for card, text in zip(cards, texts, strict=True)]
        boxes.update(way for way, _ in ways if way != "covers")
        if all(pressed == ["Enter"] for _, pressed in ways):
            while not page.evaluate("document.activeElement.id == 'onward'"):
                page.keyboard.press("Shift+Enter")
                keys[ways[0][0]] += 2
        else:
            for way, pressed in ways:
                for key in pressed:
                    page.keyboard.type(key) if len(key) == 1 else page.keyboard.press(key)
                keys[way] += len(pressed)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        keys["next screen"] += 1
    return boxes, keys, waits


def _keys_for(card: Any, text: str | None) -> tuple[str, list[str]]:
    if text is None:
        return "covers", ["Enter"]
    buttons = card.locator("[data-key]").evaluate_all("all => all.map(each => ({ ...each.dataset }))")
    for button in buttons:
        if button["action"] in ("confirm", "pick", "text") and button["text"] == text:
            return "a proposal" if button["key"] == "Enter" else "one key", [button["key"]]
    if card.locator("[data-letter]").count():
        wrong = {*card.locator("[aria-pressed=true]").all_inner_texts()} ^ {*text.split(", ")}
        return "correcting ticks", [*(letter.lower() for letter in wrong), "Enter"]
    is_bound = text[0] in " /" or any(button["key"] == text[0] for button in buttons)
    typed = [*"=" * is_bound, *_typed(text), "Enter"]
    offered = {button["key"]: button["text"] for button in buttons if button["action"] == "pick"}
    changed = ["=", *_changing(offered.get("f") or offered.get("r", ""), text), "Enter"]
    return ("changing", changed) if len(changed) < len(typed) else ("typing", typed)


def _changing(old: str, new: str) -> list[str]:
    """From the nearer end of the selected text to where it differs, and type all between the differences."""
    before = _common_start(old, new)
    after = _common_start(old[before:][::-1], new[before:][::-1])
    removed, added = len(old) - before - after, _typed(new[before : len(new) - after])
    if before <= after:
        return ["ArrowLeft", *["ArrowRight"] * before, *["Delete"] * removed, *added]
    return ["ArrowRight", *["ArrowLeft"] * after, *["Backspace"] * removed, *added]


def _common_start(first: str, second: str) -> int:
    return len(list(takewhile(bool, map(str.__eq__, first, second))))


def _typed(text: str) -> list[str]:
    return ["Shift+Enter" if each == "\n" else each for each in text]


if __name__ == "__main__":
    tune_process()
    mode, *arguments = sys.argv[1:] or sys.exit(__doc__)
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        if mode == "files":
            time_files(Path(scratch), [Path(each) for each in arguments])
        elif mode == "class":
            time_class(Path(scratch), int(arguments[0]) if arguments else 400)
        else:
            count_keys(Path(scratch), int(arguments[0]) if arguments else 24, arguments[1:] or EXERCISES)
