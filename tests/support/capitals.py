"""A small anonymizer whose output is easy to foresee: it hides words in capitals."""

import os
import re
from pathlib import Path

SPEC = "python:tests.support.capitals:find"


def find(text):
    """Where DEID_TEST_FOLDER is set, it logs each text's length, and a file `stop` breaks it."""
    if folder := os.environ.get("DEID_TEST_FOLDER"):
        if "parar" in text and Path(folder, "stop").exists():
            if Path(folder, "stop").read_text() == "kill":
                os._exit(9)
            raise ValueError(text)
        with Path(folder, "tagged").open("a") as log:
            log.write(f"{len(text)}\n")
    return [(*match.span(), "NOMBRE") for match in re.finditer(r"[A-ZÑ]{3,}(?: [A-ZÑ]{3,})*", text)]
