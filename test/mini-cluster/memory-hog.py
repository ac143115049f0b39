#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""memory-hog.py MEGABYTES SECONDS: holds that much for that long. Says when SIGUSR1 arrives."""
import signal
import sys
import time

signal.signal(signal.SIGUSR1, lambda *_: print("hog got USR1", flush=True))
held = b"x" * (int(sys.argv[1]) << 20)
time.sleep(float(sys.argv[2]))
