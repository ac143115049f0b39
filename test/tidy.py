# SPDX-License-Identifier: GPL-2.0-or-later
"""tidy.py BUILD PASSED SOURCE...: runs clang-tidy on each, unless it has passed with the same input before.

The folder PASSED has an empty file for each input that passed, named by its digest.

clang-tidy spends most of its time in the standard headers. So the C++ files of a folder are first checked
joined into one, and singly only if that has a finding or does not compile.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

UNNAMED_NAMESPACE = re.compile(r"^namespace \{\n(.*?)^\}  // namespace$", re.S | re.M)
DEFINED_NAME = re.compile(r"^(?:(?:struct|class|enum class|enum) (\w+)|\w[^\n(={]*?\b(\w+)(?:\(| =|\{|;))", re.M)


def output_of(*command, folder=None):
    return subprocess.run(command, cwd=folder, text=True, stdout=subprocess.PIPE, check=True).stdout


@functools.cache
def digest_of(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def findings_of(*arguments, folder=None):
    run = subprocess.run(["clang-tidy", "--quiet", *arguments], cwd=folder, text=True, errors="replace",
                         stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    return "" if run.returncode == 0 else run.stdout or f"{arguments[0]}: clang-tidy ended with {run.returncode}\n"


def without_files(command):
    """Meson's commands end in -MD -MQ OBJECT -MF FILE -o OBJECT -c SOURCE."""
    return command[:command.index("-MD")] if "-MD" in command else command[:-1]


class Source:
    """A file, and how it is compiled: as the build does, or else as the tests that compile it themselves."""

    def __init__(self, name, build, commands):
        self.name, self.text, self.mark = name, Path(name).read_text(), None
        self.private_names = {kind or other for block in UNNAMED_NAMESPACE.findall(self.text)
                              for kind, other in DEFINED_NAME.findall(block)}
        entries = commands.get(Path(name).resolve())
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
            rule = output_of(*without_files(command), "-M", command[-1], folder=folder).replace("\\\n", " ")
            yield from (digest_of(Path(folder, name).resolve()) for name in shlex.split(rule)[1:])

    def is_unchecked(self, tool, passed):
        try:
            self.mark = passed / hashlib.sha256("\n".join([tool, *self.inputs()]).encode()).hexdigest()
        except subprocess.CalledProcessError:
            return True
        return not self.mark.exists()

    def has_passed(self):
        if self.mark:
            self.mark.touch()

    def goes_with(self, other):
        def setting(source):
            return Path(source.name).parent, [without_files(command) for _, command in source.commands]
        return (self.name.endswith(".cpp") and other.name.endswith(".cpp") and self.options[0] == "-p"
                and len(self.commands) == 1 and setting(self) == setting(other)
                and not self.private_names & other.private_names)


def groups_of(sources):
    groups = []
    for source in sources:
        group = next((group for group in groups if all(source.goes_with(other) for other in group)), None)
        if group:
            group.append(source)
        else:
            groups.append([source])
    # The largest first, so that no core is left alone with one at the end.
    return sorted(groups, key=lambda group: sum(len(source.text) for source in group), reverse=True)


def pass_together(group):
    """The text is joined, not included, since some checks look only at the main file."""
    folder, command = group[0].commands[0]
    flags = without_files(command)
    flags = flags[next(index for index, word in enumerate(flags) if word.startswith("-")):]
    with tempfile.NamedTemporaryFile("w", dir=folder, suffix=".cpp") as joined:
        print(*(source.text for source in group), sep="\n", file=joined, flush=True)
        return not findings_of(joined.name, "--", *flags, "-iquote", os.path.dirname(command[-1]), folder=folder)


def check(group):
    """Returns the findings, or nothing."""
    together = len(group) > 1 and pass_together(group)
    if len(group) > 1 and not together:
        print(f"tidy: checking {os.path.dirname(group[0].name)} file by file", file=sys.stderr)
    findings = ""
    for source in group:
        own = "" if together else findings_of(source.name, *source.options)
        findings += own
        if not own:
            source.has_passed()
    return findings


def main(build, passed, *names):
    commands, sources = {}, []
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        commands.setdefault(Path(entry["directory"], entry["file"]).resolve(), []).append(entry)
    for name in names:
        if Path(name).resolve() in commands or name.startswith("test/"):
            sources.append(Source(name, build, commands))
        else:
            print(f"tidy: {name} is not in this host's build", file=sys.stderr)
    Path(passed).mkdir(parents=True, exist_ok=True)
    tool = output_of("clang-tidy", "--version") + output_of("clang-tidy", "--dump-config")
    failed = False
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        unchecked = threads.map(lambda source: source.is_unchecked(tool, Path(passed)), sources)
        for findings in threads.map(check, groups_of([each for each, due in zip(sources, unchecked) if due])):
            print(findings, end="", flush=True)
            failed |= bool(findings)
    return int(failed)


sys.exit(main(*sys.argv[1:]))
