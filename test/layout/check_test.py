# SPDX-License-Identifier: GPL-2.0-or-later
"""The layout check, on a small made-up tree."""

import tempfile
import unittest
from pathlib import Path

from check import faults

SOUND = {
    **dict.fromkeys([".gitignore", ".ci/run", "COPYING", "README.md", "meson.build", "meson_options.txt", "config/a",
                     "docker/a", "docs/a", "test/a.hpp", "lib/meson.build", "plugins/controller/a.hpp"], ""),
    **{f"lib/{part}/a.hpp": "" for part in
       "base topology conf reserve mpi job policy schedule enforce slurm programs".split()},
    "lib/slurm/release.h": "#define ESP_SINCE(y, m) (SLURM_VERSION_NUMBER >= y)\n#define ESP_NEW ESP_SINCE(24, 5)\n",
    "lib/slurm/private.h": '#include <config.h>\n#include "src/common/list.h"\n#if ESP_NEW\n#endif\n',
    "lib/slurm/view/inner.h": '#include "slurm/view/inner.h"\n#include "slurm/private.h"\n',
}


class Layout(unittest.TestCase):
    def faults_of(self, files):
        with tempfile.TemporaryDirectory() as root:
            for path, text in files.items():
                Path(root, path).parent.mkdir(parents=True, exist_ok=True)
                Path(root, path).write_text(text)
            return list(faults(root, files))

    def accepts(self, path, text):
        self.assertEqual(self.faults_of(SOUND | {path: text}), [])

    def refuses(self, path, text, *parts):
        found = self.faults_of(SOUND | {path: text})
        self.assertEqual(len(found), 1, (path, text, found))
        for part in parts:
            self.assertIn(part, found[0])

    def test_each_part_includes_only_what_it_may(self):
        parts = "base topology conf reserve mpi job policy schedule enforce slurm programs".split()
        allowed = {
            "lib/base": "", "lib/topology": "", "lib/conf": "topology", "lib/reserve": "topology", "lib/mpi": "",
            "lib/job": "mpi topology", "lib/policy": "job mpi reserve", "lib/enforce": "job", "lib/slurm": "",
            "lib/schedule": "topology reserve mpi job policy", "lib/programs": " ".join(parts),
            "plugins": " ".join(parts[:-1]),
        }
        for folder, names in allowed.items():
            for part in parts:
                path, text = f"{folder}/deep/b.cpp", f'\n#include "{part}/a.hpp"\n'
                if part in ["base", *names.split()] or folder == f"lib/{part}":
                    self.accepts(path, text)
                else:
                    self.refuses(path, text, f"{path}:2:", f"may not include lib/{part}/a.hpp")

    def test_an_include_counts_however_it_is_spelt(self):
        for text in ["#include <job/a.hpp>", '  #  include "../job/a.hpp"', '#include "base/../job/a.hpp"\r\n']:
            self.refuses("lib/base/b.cpp", text, "lib/job/a.hpp")

    def test_libraries_include_neither_plugins_nor_tests(self):
        self.refuses("lib/programs/b.cpp", '#include "controller/a.hpp"', "plugins/controller/a.hpp")
        self.refuses("lib/job/b.cpp", '#include "../../test/a.hpp"', "test/a.hpp")

    def test_comments_count_for_nothing_and_keep_the_line_numbers(self):
        comments = '// #include "job/a.hpp"\n/* ESP_NEW\n#include "job/a.hpp"\n*/\n'
        self.accepts("lib/base/b.cpp", comments)
        self.refuses("lib/base/b.cpp", comments + 'f("//", \'"\', ESP_NEW);', "b.cpp:5:")

    def test_private_headers_stay_in_lib_slurm(self):
        for path in ["plugins/b.c", "lib/programs/b.cpp", "test/b.c"]:
            for name in ["<src/common/list.h>", '"config.h"', '"slurm/private.h"', '"slurm/view/inner.h"']:
                self.refuses(path, f"#include {name}", "private headers")
            self.accepts(path, "#include <slurm/slurm.h>")
        self.refuses("lib/schedule/b.cpp", "#include <slurm/slurm.h>", "plain data")

    def test_version_tests_stay_in_lib_slurm(self):
        for text in ["if (SLURM_VERSION_NUMBER >= 3)", "if (3 <\n SLURM_VERSION_NUMBER)", "ESP_SINCE(24, 5)",
                     "if (found > SLURM_VERSION_NUM(24, 5, 0))", "SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER) == 22",
                     "22 != SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER)", "return ESP_NEW;", "#ifdef ESP_OTHER",
                     "# elif !ESP_OTHER", "#if A && \\\n ESP_OTHER", "#if SLURM_VERSION_NUMBER & 1"]:
            self.refuses("plugins/b.c", text, "plugins/b.c:1:", "tests Slurm's version")
            self.accepts("lib/slurm/b.c", text)

    def test_the_version_may_be_exported_and_printed(self):
        self.accepts("plugins/b.c", "ESP_EXPORT int version = SLURM_VERSION_NUMBER;\nout << SLURM_VERSION_NUMBER << x;"
                                    "\nprint(SLURM_VERSION_MAJOR(number), ESP_NEWS);")

    def test_no_source_is_compiled_from_another_folder(self):
        self.refuses("test/meson.build", "executable('b', 'b.cpp',\n  '../lib/job/b.cpp')", "meson.build:2:", "b.cpp")
        self.refuses("lib/job/b.cpp", '#include "base/b.cpp"', "is a source file")
        self.accepts("lib/job/meson.build", "install_data('../../config/a')\nfiles('deep/b.cpp') # '../b.cpp'")

    def test_the_top_level_is_exact(self):
        self.refuses("tools/b", "", "tools: the top level holds only")
        self.refuses("lib/misc/b.cpp", "", "lib/misc: is no known part")
        self.refuses("lib/b.hpp", "", "belongs to no part")
        self.assertEqual(self.faults_of({path: text for path, text in SOUND.items() if path != "COPYING"}),
                         ["COPYING: is missing from the top level"])


if __name__ == "__main__":
    unittest.main()
