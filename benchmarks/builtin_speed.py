"""Notes per second of `builtin` and of Presidio on MEDDOCAN test, on one core in one run.

python -m benchmarks.builtin_speed [SPEC]    # another model in its place
"""

import os
import sys
import time

# Read when NumPy is first imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import deid_audit as da
from benchmarks.real_counts import data_folder

PRESIDIO = "presidio:es_core_news_md"
# The systems take turns, so that a change in the machine's load falls on both.
TURN = 25


def main() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    texts = [note.text for note in da.read_corpus(data_folder() / "meddocan" / "test")]
    systems = {
        spec: da.load_anonymizer(spec)
        for spec in (sys.argv[1] if len(sys.argv) > 1 else "builtin", PRESIDIO)
    }
    for system in systems.values():
        list(system.predict(["Una frase que carga lo que falte."]))

    cpu, wall = dict.fromkeys(systems, 0.0), dict.fromkeys(systems, 0.0)
    for first in range(0, len(texts), TURN):
        for spec, system in systems.items():
            cpu_start, wall_start = time.process_time(), time.perf_counter()
            list(system.predict(texts[first : first + TURN]))
            cpu[spec] += time.process_time() - cpu_start
            wall[spec] += time.perf_counter() - wall_start

    for clock, seconds in (("CPU", cpu), ("wall", wall)):
        rates = ", ".join(f"{spec} {len(texts) / spent:.1f}" for spec, spent in seconds.items())
        ours, theirs = seconds.values()
        print(f"Notes per {clock} second: {rates}; {theirs / ours:.1f} times as many")


if __name__ == "__main__":
    main()
