# SPDX-License-Identifier: GPL-2.0-or-later
"""The time that a controller spends inside the job test, by test_gauge.c."""

import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

FORMAT = struct.Struct("9Q")


class Tests(NamedTuple):
    calls: int
    milliseconds: float
    longest: float


class Gauge:
    def __init__(self, folder):
        library, self.file = Path(folder) / "test_gauge.so", Path(folder) / "test_gauge"
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("test_gauge.c")],
                       check=True)
        self.file.write_bytes(bytes(FORMAT.size))
        self.launcher = ["env", f"LD_PRELOAD={library}", f"TEST_GAUGE={self.file}"]

    def clear(self):
        with self.file.open("r+b") as file:
            file.write(bytes(FORMAT.size))

    def read(self):
        """The tests of whether a job can start now, ever, and when."""
        numbers = FORMAT.unpack(self.file.read_bytes())
        return [Tests(numbers[at], numbers[at + 1] / 1e6, numbers[at + 2] / 1e6) for at in range(0, 9, 3)]

    def longest(self):
        return max(tests.longest for tests in self.read())
