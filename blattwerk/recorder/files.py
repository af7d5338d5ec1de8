"""Put the files that an answer names into the notebook. Only a sheet that asks for files carries this."""

from __future__ import annotations

import base64
import mimetypes
import pathlib
from typing import Any

from blattwerk.recorder.report import Arrival


def show_files(names: Any, publish: Any) -> Arrival:
    """Show the files that an answer names, so that they are saved with the notebook."""
    if not isinstance(names, str) or not names.strip():
        return Arrival("paste")
    try:
        for name in map(str.strip, names.split(",")):
            content = base64.b64encode(pathlib.Path(name).read_bytes()).decode()
            publish({mimetypes.guess_type(name)[0] or "image/png": content, "text/plain": name})
    except OSError as error:
        return Arrival("failed", str(error))
    return Arrival("got", names)
