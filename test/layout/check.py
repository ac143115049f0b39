# SPDX-License-Identifier: GPL-2.0-or-later
"""check.py: reads the checkout's file names, each ended by NUL, and prints what breaks its layout."""

import os
import re
import sys
from pathlib import Path

TOP_LEVEL = {"COPYING", "README.md", "meson.build", "meson_options.txt",
             "config", "docker", "docs", "lib", "plugins", "test"}

SLURM = "lib/slurm"
DECIDING = {"lib/topology", "lib/reserve", "lib/mpi", "lib/job", "lib/policy"}
LIBRARIES = DECIDING | {"lib/conf", "lib/schedule", "lib/enforce", SLURM}
# What each part may include, beside itself and lib/base.
MAY_USE = {
    "lib/base": set(),
    "lib/topology": set(),
    "lib/conf": {"lib/topology"},
    "lib/reserve": {"lib/topology"},
    "lib/mpi": set(),
    "lib/job": {"lib/mpi", "lib/topology"},
    "lib/policy": {"lib/job", "lib/mpi", "lib/reserve"},
    "lib/schedule": DECIDING,
    "lib/enforce": {"lib/job"},
    SLURM: set(),
    "lib/programs": LIBRARIES,
    "plugins": LIBRARIES,
}

SOURCES = (".c", ".cpp")
HEADERS = (".h", ".hpp")
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*([<"])([^">]+)', re.M)
# Literals are matched too, so that a // in one starts no comment.
COMMENT_OR_LITERAL = re.compile(r'''//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])' ''', re.S | re.X)
# Slurm's number may be exported or printed anywhere, but not compared.
NUMBER = r"(?:\bSLURM_VERSION_NUMBER\b|\bSLURM_API_VERSION\b|\bSLURM_VERSION_NUM\s*\([^)]*\))"
COMPARISON = r"(?:[=!<>]=|(?<![<>-])[<>](?![<>]))"
VERSION_TESTS = [
    rf"{NUMBER}[\s)]*{COMPARISON}",
    rf"{COMPARISON}[\s(]*(?:SLURM_VERSION_M[A-Z]+\s*\(\s*)?{NUMBER}",
    r"^[ \t]*#[ \t]*(?:el)?if(?:[^\n]|(?<=\\)\n)*\b(?:ESP_|SLURM_VERSION_|SLURM_API_VERSION)\w*",
    r"\bESP_SINCE\b",
]


def part_of(path):
    """The row of MAY_USE that a file belongs under; None outside lib and plugins."""
    top, *rest = path.split("/")
    if top == "lib" and len(rest) > 1:
        return f"lib/{rest[0]}"
    return top if top == "plugins" else None


def without_comments(text):
    return COMMENT_OR_LITERAL.sub(lambda found: "\n" * found[0].count("\n") if found[0][0] == "/" else found[0], text)


def line_of(found):
    return found.string.count("\n", 0, found.start()) + 1


class Tree:
    def __init__(self, root, paths):
        self.root = Path(root)
        self.paths = {path for path in paths if (self.root / path).is_file()}
        self.code = {path: without_comments(self.read(path)) for path in self.paths if path.endswith(SOURCES + HEADERS)}
        release_macros = re.findall(r"#\s*define\s+(\w+)", self.code.get(f"{SLURM}/release.h", ""))
        self.version_test = re.compile("|".join(VERSION_TESTS + [rf"\b{name}\b" for name in release_macros]), re.M)

    def read(self, path):
        return (self.root / path).read_text(errors="replace")

    def includes(self, path):
        """Yields the line, the name as written, and the checkout's file of that name or None."""
        for found in INCLUDE.finditer(self.code.get(path, "")):
            folders = [os.path.dirname(path)] * (found[1] == '"') + ["lib", "plugins"]
            candidates = (os.path.normpath(os.path.join(folder, found[2])) for folder in folders)
            yield line_of(found), found[2], next((each for each in candidates if each in self.paths), None)

    def is_private(self, name, target, seen=frozenset()):
        """Whether this is one of Slurm's private headers, or a header of lib/slurm that brings one along."""
        if target is None:
            return name.startswith("src/") or name == "config.h"
        return part_of(target) == SLURM and target not in seen and any(
            self.is_private(inner, file, seen | {target}) for _, inner, file in self.includes(target))


def check_top_level(tree):
    present = {path.split("/")[0] for path in tree.paths if not path.startswith(".")}
    for name in sorted(present - TOP_LEVEL):
        yield f"{name}: the top level holds only dotfiles and {', '.join(sorted(TOP_LEVEL))}"
    for name in sorted(TOP_LEVEL - present):
        yield f"{name}: is missing from the top level"
    for part in sorted({part_of(path) for path in tree.paths} - {None, *MAY_USE}):
        yield f"{part}: is no known part; say what it may use in test/layout/check.py"
    for path in sorted(tree.code):
        if os.path.dirname(path) == "lib":
            yield f"{path}: belongs to no part; move it into a folder of lib"


def check_includes(tree, path):
    part = part_of(path)
    allowed = MAY_USE.get(part, set()) | {part, "lib/base"}
    for line, name, target in tree.includes(path):
        if part != SLURM and tree.is_private(name, target):
            yield f"{path}:{line}: {name} needs Slurm's private headers; move what uses it to {SLURM}"
        elif name.endswith(SOURCES):
            yield f"{path}:{line}: {name} is a source file; link to its library instead"
        elif part in MAY_USE and target and part_of(target) not in allowed:
            yield f"{path}:{line}: {part} may not include {target}; it may use {', '.join(sorted(allowed - {part}))}"
        elif part in MAY_USE and not target and name.startswith("slurm/") and SLURM not in allowed:
            yield f"{path}:{line}: {part} may not include Slurm's {name}; pass it plain data"


def check_version_tests(tree, path):
    if part_of(path) not in (None, SLURM):
        for found in tree.version_test.finditer(tree.code[path]):
            yield (f"{path}:{line_of(found)}: '{' '.join(found[0].split())}' tests Slurm's version; "
                   f"give the difference a function or a name in {SLURM}, outside release.h")


def check_build_file(tree, path):
    for found in re.finditer(r"^[^#\n]*'([^'\n]*\.\./[^'\n]*\.(?:c|cpp))'", tree.read(path), re.M):
        yield f"{path}:{line_of(found)}: {found[1]} is another folder's source; link to its library instead"


def faults(root, paths):
    tree = Tree(root, paths)
    yield from check_top_level(tree)
    for path in sorted(tree.paths):
        if path in tree.code:
            yield from check_includes(tree, path)
            yield from check_version_tests(tree, path)
        elif os.path.basename(path) == "meson.build":
            yield from check_build_file(tree, path)


if __name__ == "__main__":
    sys.exit("\n".join(faults(".", sys.stdin.read().split("\0"))) or None)
