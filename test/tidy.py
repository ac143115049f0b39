# SPDX-License-Identifier: GPL-2.0-or-later
"""tidy.py BUILD PASSED SOURCE...: runs clang-tidy on each, unless it has passed with the same input before.

The folder PASSED has an empty file for each input that passed, named by its digest.
"""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def output_of(*command, folder=None):
    return subprocess.run(command, cwd=folder, text=True, stdout=subprocess.PIPE, check=True).stdout


@functools.cache
def digest_of(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Source:
    """A file, and how it is compiled: as the build does, or else as the tests that compile it themselves."""

    def __init__(self, name, build, commands):
        self.name, entries = name, commands.get(Path(name).resolve())
        if entries:
            self.options = ["-p", build]
            self.commands = [(entry["directory"], shlex.split(entry["command"])) for entry in entries]
            return
        flags = ["-Ilib", "-std=c++20"]
        if name.endswith(".c"):
            flags = ["-Ilib", "-isystem", output_of("pkg-config", "--variable=includedir", "mpich").strip()]
        self.options = ["--", *flags]
        self.commands = [(".", ["cc", *flags, name])]

    def inputs(self):
        """The commands, and the digest of each file that they read."""
        for folder, command in self.commands:
            yield shlex.join(command)
            # Meson's commands end in -MD -MQ OBJECT -MF FILE -o OBJECT -c SOURCE.
            options = command[:command.index("-MD")] if "-MD" in command else command[:-1]
            rule = output_of(*options, "-M", command[-1], folder=folder).replace("\\\n", " ")
            yield from (digest_of(Path(folder, name).resolve()) for name in shlex.split(rule)[1:])


def check(source, tool, passed):
    """Returns the findings, or nothing."""
    try:
        mark = passed / hashlib.sha256("\n".join([tool, *source.inputs()]).encode()).hexdigest()
    except subprocess.CalledProcessError:
        return f"{source.name}: the preprocessor fails; its messages are above\n"
    if not mark.exists():
        run = subprocess.run(["clang-tidy", "--quiet", source.name, *source.options], text=True, errors="replace",
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        if run.returncode != 0:
            return run.stdout or f"{source.name}: clang-tidy ended with status {run.returncode}\n"
        mark.touch()
    return ""


def main(build, passed, *names):
    commands, sources = {}, []
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        commands.setdefault(Path(entry["directory"], entry["file"]).resolve(), []).append(entry)
    # The largest first, so that no core is left alone with one at the end.
    for name in sorted(names, key=os.path.getsize, reverse=True):
        if Path(name).resolve() in commands or name.startswith("test/"):
            sources.append(Source(name, build, commands))
        else:
            print(f"tidy: {name} is not in this host's build", file=sys.stderr)
    Path(passed).mkdir(parents=True, exist_ok=True)
    tool = output_of("clang-tidy", "--version") + output_of("clang-tidy", "--dump-config")
    failed = False
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        for findings in threads.map(lambda source: check(source, tool, Path(passed)), sources):
            print(findings, end="", flush=True)
            failed |= bool(findings)
    return int(failed)


sys.exit(main(*sys.argv[1:]))
