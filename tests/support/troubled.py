"""An anonymizer for runs on several processes: it draws at random, keeps a diary, and can fail.

It works in the current folder, which workers take over from the client.
"""

import logging
import os
import random
import re
import signal
import warnings
from pathlib import Path

import numpy as np

from tests.support.markup import note

SPEC = "python:tests.support.troubled:Troubled"
SECRET = "Zuriñe"


class Troubled:
    """A file named after a mishap, holding a note's number, sets it off at that note."""

    def __init__(self):
        _write("loads", os.getpid())

    def predict(self, texts):
        return [self._spans(text) for text in texts]

    def _spans(self, text):
        number = text.split()[0]
        if _is_due("raise", number):
            raise ValueError(text)
        if _is_due("warn", number):
            warnings.warn(text, stacklevel=1)
        if _is_due("print", number):
            print(text, flush=True)
            os.write(2, text.encode())
            logging.getLogger(__name__).error(text)
        if _is_due("die-once", number):
            Path("die-once").unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        if _is_due("die", number):
            os.kill(os.getpid(), signal.SIGKILL)
        _write("tagged", number)
        words = re.finditer(r"\w+", text)
        return [word.span() for word in words if random.random() + np.random.random() < 1]


def notes(count=330):
    return [
        note(
            f"{number} Vino [NAME {SECRET} Gil] el [DATE 3 de mayo] con dolor.",
            id=f"n{number}",
            patient_id=f"p{number // 2}",
            sex="female" if number % 3 else "male",
        )
        for number in range(count)
    ]


def diary(name):
    """What was written there since the last look."""
    path = Path(name)
    lines = path.read_text().split() if path.exists() else []
    path.unlink(missing_ok=True)
    return [int(line) for line in lines]


def tables(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.csv")}


def _is_due(mishap, number):
    try:
        return Path(mishap).read_text() == number
    except FileNotFoundError:
        return False


def _write(name, value):
    with Path(name).open("a") as file:
        print(value, file=file)
