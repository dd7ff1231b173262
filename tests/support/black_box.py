"""A program for `command:` that hides "Ana Ruiz". Usage: black_box.py MANNER FOLDER [FAULT]

It logs its process ids in FOLDER, and commits the FAULT on the note that holds "José".
"""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

manner, folder, fault = [*sys.argv[1:], ""][:3]


def log(name, pid):
    with Path(folder, name).open("a") as file:
        print(pid, file=file)


def answer(line):
    note = json.loads(line)
    found = re.finditer("Ana Ruiz", note["text"])
    spans = [{"start": each.start(), "end": each.end(), "label": "NAME"} for each in found]
    reply = {"id": note["id"], "spans": spans}
    if manner == "text":
        reply = {"id": note["id"], "text": note["text"].replace("Ana Ruiz", "[NOMBRE]")}
    if manner == "stand-ins":
        reply = {"id": note["id"], "text": note["text"].replace("Ana Ruiz", "Pedro Gil")}
    if manner == "bytes":
        found = re.finditer(b"Ana Ruiz", note["text"].encode())
        reply = {"id": note["id"], "spans": [each.span() for each in found]}
    print(line * 2, file=sys.stderr)
    return faulty(note, reply) if fault and "José" in note["text"] else json.dumps(reply)


def faulty(note, reply):
    log("children", subprocess.Popen(["sleep", "60"]).pid)
    match fault:
        case "hang":
            time.sleep(60)
        case "crash":
            raise ValueError(note["text"])
        case "quit":
            sys.exit(0)
        case "kill":
            os.kill(os.getpid(), 9)
        case "prose":
            return note["text"]
        case "twice":
            return f"{json.dumps(reply)}\n{json.dumps(reply)}"
        case "skip":
            return ""
    return json.dumps({"id": note["id"]} | json.loads(fault))


log("starts", os.getpid())
if manner == "all first":
    print(*reversed([answer(line) for line in sys.stdin]), sep="\n")
else:
    size = 2**16 if manner == "buffered" else 1
    with open(1, "w", buffering=size, closefd=False) as output:
        for line in sys.stdin:
            print(answer(line), file=output)
sys.exit(manner == "fails at the end")
