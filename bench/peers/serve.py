"""Times native peers for the benchmark, the way that it times foveal.

For each row, a line of JSON arrives. The answer is null if no peer is installed. Otherwise it is {}, the inputs' bytes
follow, and a second answer gives each peer's milliseconds.
"""

import importlib
import json
import pathlib
import statistics
import sys
import time

from registry import PEERS

RUN_LENGTH = 20
PATIENCE = 0.3
WARM_UP = 0.15
SLOW_CALL_MILLISECONDS = 20


def median_milliseconds(call, finish):
    def time_run(length):
        start = time.perf_counter()
        for _ in range(length):
            call()
        finish()
        return (time.perf_counter() - start) / length

    warm_up_end = time.perf_counter() + WARM_UP
    while time.perf_counter() < warm_up_end:
        time_run(1)
    length = max(1, min(RUN_LENGTH, int(PATIENCE / time_run(1) / 3)))
    samples = []
    while len(samples) < 3 or (len(samples) < 15 and sum(samples) * length < PATIENCE):
        samples.append(time_run(length))
    return 1000 * statistics.median(samples)


def early_milliseconds(call, finish):
    times = []

    def median_of(first, last):
        while len(times) < last:
            start = time.perf_counter()
            call()
            finish()
            times.append(1000 * (time.perf_counter() - start))
        return statistics.median_high(times[first - 1 :])

    slow = median_of(3, 7)
    return slow if slow > SLOW_CALL_MILLISECONDS else median_of(11, 50)


METHODS = {"warm": median_milliseconds, "early": early_milliseconds}


def read_array(shape):
    import numpy

    dtype = numpy.dtype(f"{shape['dtype'][0]}{int(shape['dtype'][1:]) // 8}")
    batch, channels = shape["batch"], shape["channels"]
    axes = [batch] * (batch > 1) + [shape["height"], shape["width"]] + [channels] * (channels > 1)
    array = numpy.empty(axes, dtype)
    sys.stdin.buffer.readinto(memoryview(array).cast("B"))
    return array


def time_peers(peers, row):
    arrays = [read_array(shape) for shape in row["inputs"]]
    times = {}
    for name, prepare in peers.items():
        try:
            call = prepare(*arrays)
            finish = sys.modules["torch"].cuda.synchronize if row["processor"] == "gpu" else lambda: None
            times[name] = METHODS[row["method"]](call, finish)
        except Exception as error:
            print(f"{name} did not run {row['name']}: {error}", file=sys.stderr)
    return times


for family in sorted((pathlib.Path(__file__).parent / "rows").glob("*.py")):
    importlib.import_module(f"rows.{family.stem}")

for line in iter(sys.stdin.buffer.readline, b""):
    row = json.loads(line)
    peers = PEERS.get((row["processor"], row["name"]))
    print("{}" if peers else "null", flush=True)
    if peers:
        print(json.dumps(time_peers(peers, row)), flush=True)
