# SPDX-License-Identifier: GPL-2.0-or-later
"""compare.py SEED COUNT PART PARTS: puts one part of the drawn files to `espalier check` and to a real slurmctld.

Runs in the folder of a prepared cluster, whose slurm.conf gives the ports, the paths and the lines
that wire Espalier in.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from changes import draw

NOT_TAKEN = ('NodeName', 'PartitionName', 'MessageTimeout', 'PrologSlurmctld')

# Errors that a first start logs whatever the files say, here or for nodes that never answer.
NOISE = re.compile(r'state (save )?file|pmix|MPI|mpi|NOTE: Trying backup|High latency|slurmscriptd|'
                   r'Could not open|No .* state|chdir|onnect|socket|Zero Bytes|not responding')


def takes_shutdown():
    """It says that it runs a moment before it listens."""
    return subprocess.run(['scontrol', 'shutdown', 'slurmctld'], capture_output=True, check=False).returncode == 0


def controller_verdict(folder):
    """Whether it starts, answers and ends when told to; and its log."""
    log = []
    with subprocess.Popen(['timeout', '-s', 'KILL', '120', 'slurmctld', '-D', '-f', folder / 'slurm.conf'], cwd=folder,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors='replace',
                          start_new_session=True) as daemon:
        for line in daemon.stdout:
            log.append(line.rstrip())
            # It would wait a minute for the file, and then stop.
            if 'retrying in 1sec' in line:
                os.killpg(daemon.pid, signal.SIGKILL)
                return False, log
            if 'Running as primary controller' in line:
                break
        else:
            return False, log
        # Some of its threads read their settings only now, and it waits for them before it ends.
        while daemon.poll() is None and not takes_shutdown():
            time.sleep(0.1)
        for line in daemon.stdout:
            log.append(line.rstrip())
            if 'Saving all slurm state' in line:
                break
        try:
            starts = daemon.wait(timeout=3) == 0
        except subprocess.TimeoutExpired:
            # A thread that has only just started may miss the call to end, and sleep for a minute.
            starts = any('Saving all slurm state' in line for line in log)
            os.killpg(daemon.pid, signal.SIGKILL)
        log += daemon.stdout.read().splitlines()
    return starts, log


def check_verdict(folder):
    done = subprocess.run([f'{os.environ["ESPALIER_PREFIX"]}/bin/espalier', 'check', '--json', '--pam-dir', folder],
                          env={**os.environ, 'SLURM_CONF': str(folder / 'slurm.conf')}, capture_output=True,
                          check=False, timeout=120)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report['ok'] else 1), done
    return report


def disagreement(report, starts, complaints):
    # The controller starts, but has taken the whole tree for one comment. That is an error of check's own.
    errors = [each['message'] for each in report['findings'] if each['severity'] == 'error']
    if starts and len(errors) == 1 and 'bare carriage return' in errors[0]:
        return None if any('No switches configured' in line for line in complaints) else 'the controller reads the file'
    if report['ok'] != starts:
        return 'the controller starts, but check fails' if starts else 'check passes, but the controller stops'
    if starts and complaints and report['warnings'] == 0:
        return 'the controller logs an error, but check has no warning'
    return None


def main(seed, count, part, parts):
    own_lines = [line for line in Path('slurm.conf').read_text().splitlines() if not line.startswith(NOT_TAKEN)]
    folder = Path('drawn').resolve()
    counts = Counter()
    for files in islice(draw(own_lines, seed, count), part - 1, None, parts):
        for old in (folder, Path('state')):
            shutil.rmtree(old, ignore_errors=True)
        folder.mkdir()
        shutil.copy('plugstack.conf', folder)
        for name, content in files.contents():
            (folder / name).write_bytes(content)
        report = check_verdict(folder)
        starts, log = controller_verdict(folder)
        complaints = [line for line in log if re.search('(error|fatal): ', line) and not NOISE.search(line)]
        wrong = disagreement(report, starts, complaints)
        counts['differ' if wrong else 'stop' if not starts else 'log' if complaints else 'start'] += 1
        if wrong or os.environ.get('ESPALIER_VERBOSE'):
            findings = [f'{Path(each["file"]).name}:{each["line"]}: {each["severity"]}: {each["message"]}'
                        for each in report['findings'] if each['severity'] != 'note']
            print(f'{wrong or "agreed"}: {"; ".join(files.story)}', *findings, *(complaints if wrong else []),
                  sep='\n    ', flush=True)
    print(f'{sum(counts.values())} sets of files: {counts["start"]} start, {counts["log"]} start and log an error, '
          f'{counts["stop"]} stop the controller; check differs on {counts["differ"]}')
    return 1 if counts['differ'] else 0


if __name__ == '__main__':
    sys.exit(main(*map(int, sys.argv[1:])))
