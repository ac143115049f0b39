# SPDX-License-Identifier: GPL-2.0-or-later
"""dump.py A=B...: prints a fabric with these cables as ibnetdiscover would."""

import sys
from collections import defaultdict

peers = defaultdict(list)
for cable in sys.argv[1:]:
    one, other = cable.split("=")
    peers[one].append(other)
    peers[other].append(one)


def identify(name):
    guid = f"{list(peers).index(name) + 1:016x}"
    return f'"S-{guid}"' if name.isupper() else f'"H-{guid}"'


def describe(name):
    return f'"MF0;{name}:MQM8700/U1"' if name.isupper() else '"' + name.replace(":", " ") + '"'


print("# Topology file")
for name, others in peers.items():
    kind = "Switch" if name.isupper() else "Ca"
    print(f"\nvendid=0x2c9\n{kind}\t{len(others)} {identify(name)}\t\t# {describe(name)}")
    for port, other in enumerate(others, 1):
        print(f"[{port}]\t{identify(other)}[{peers[other].index(name) + 1}]\t\t# {describe(other)} lid 1 4xHDR")
