"""Make the pictures of the staff's pages, from the demo. It needs the extra [test] and Chromium."""

import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from pictures import save
from PIL import Image
from playwright.sync_api import sync_playwright

BLATTWERK = [sys.executable, "-m", "blattwerk"]
WIDTH = 1320
# Each picture's address below /staff/, and its height.
PAGES = {
    "overview": ("sheets/blatt1", 560),
    "marking": ("sheets/blatt1/next", 660),
    "boxes": ("sheets/klausur/boxes/q1_variance", 640),
    "grades": ("sheets/klausur/grades", 720),
    "term": ("students", 425),
}


def main(root: Path) -> None:
    subprocess.run([*BLATTWERK, "demo", root, "--language", "en"], check=True, capture_output=True)
    command = [*BLATTWERK, "review", "--no-browser", "--name", "TA"]
    with (
        subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as tool,
    ):
        try:
            assert server.stdout
            page = tool.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(server.stdout.readline().split()[-1])
            start = page.url
            for name, (address, height) in PAGES.items():
                page.set_viewport_size({"width": WIDTH, "height": height})
                page.goto(start + address)
                page.get_by_text("Updating the results").wait_for(state="hidden")
                page.reload()
                save(Image.open(BytesIO(page.screenshot())), name)
        finally:
            server.terminate()
            server.communicate()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
