"""A student's real kernel, in which cells can be run in any order."""

import json
from contextlib import nullcontext

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel

from blattwerk.grader.sandbox import Unavailable
from blattwerk.grader.sandbox.runner import Runner


class Jupyter:
    def __init__(self, client):
        self.client = client

    def restart(self):
        self.client.execute_interactive("%reset -f", silent=True, timeout=60)

    def run(self, *cells, uris=False):
        """Run these cells and keep their outputs in them, as an editor does. Returns the last one's text.

        With `uris`, each cell is named as VS Code names it.
        """
        for cell in (cell for cell in cells if cell["cell_type"] == "code"):
            messages = []
            uri = f"vscode-notebook-cell:/b.ipynb#{id(cell)}"
            self.client.session.metadata = {"cellId": uri} if uris else {}
            reply = self.client.execute_interactive(
                "".join(cell["source"]), output_hook=messages.append, timeout=60
            )
            kinds = ("stream", "display_data", "execute_result", "error")
            outputs = [nbformat.v4.output_from_msg(each) for each in messages if each["msg_type"] in kinds]
            cell.update(
                outputs=json.loads(json.dumps(outputs)), execution_count=reply["content"]["execution_count"]
            )
        return self.text(cells[-1])

    def run_all(self, notebook):
        """Without the test cells, since no value may depend on them."""
        self.restart()
        self.run(
            *(cell for cell in notebook["cells"] if not "".join(cell["source"]).startswith("check_form"))
        )
        return notebook

    @staticmethod
    def text(cell):
        outputs = cell.get("outputs", ())
        return "".join(
            each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs
        ).strip()


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    manager, client = start_new_kernel(cwd=tmp_path_factory.mktemp("laptop"))
    yield Jupyter(client)
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def no_isolation(monkeypatch):
    """A TA's machine on which no code is run."""

    def refuse(*_, **__):
        raise Unavailable("not Linux")

    monkeypatch.setattr(Runner, "run", refuse)


@pytest.fixture(scope="module")
def fork_server(isolation):
    """One server for all of a module's runs, since starting it takes longest."""
    with Runner() as runner, pytest.MonkeyPatch.context() as patch:

        class Shared(Runner):
            def __new__(cls, isolated):
                return nullcontext(runner)

        patch.setattr("blattwerk.grader.grading.marker.Runner", Shared)
        yield
