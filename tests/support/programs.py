"""The SPEC that runs `black_box.py`."""

import shlex
import sys
from pathlib import Path

PROGRAM = Path(__file__).with_name("black_box.py")


def command_spec(folder, manner, fault=""):
    return "command:" + shlex.join([sys.executable, "-S", str(PROGRAM), manner, str(folder), fault])
