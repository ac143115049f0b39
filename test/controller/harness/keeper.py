# SPDX-License-Identifier: GPL-2.0-or-later
"""keeper.py OWNER COMMAND...: runs a daemon and leaves none of its descendants behind.

Ends when the daemon does (with its status), on SIGTERM, or when the process OWNER is gone.
"""

import ctypes
import os
import signal
import sys

PR_SET_CHILD_SUBREAPER = 36
WATCHED = {signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP}


def children():
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/stat", "rb") as stat:
                if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    yield int(pid)
        except (OSError, IndexError):
            pass


def has_children():
    """Much quicker than to list them."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def watch(owner, daemon):
    while os.path.exists(f"/proc/{owner}"):
        arrived = signal.sigtimedwait(WATCHED, 1)
        if arrived and arrived.si_signo != signal.SIGCHLD:
            break
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == daemon:
                code = os.waitstatus_to_exitcode(ended[1])
                return code if code >= 0 else 128 - code
    return 0


def main(owner, *command):
    # slurmstepd and prologs leave the daemon's session; as orphans they now become our children.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.pthread_sigmask(signal.SIG_BLOCK, WATCHED)
    daemon = os.posix_spawnp(command[0], command, os.environ, setsid=True, setsigmask=())
    status = watch(owner, daemon)
    while has_children() and (left := list(children())):
        for pid in left:
            os.kill(pid, signal.SIGKILL)
        for pid in left:
            os.waitpid(pid, 0)
    return status


sys.exit(main(*sys.argv[1:]))
