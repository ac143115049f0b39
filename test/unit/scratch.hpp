// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "catch.hpp"

namespace espalier::testing {

// A temporary folder.
struct Scratch {
    std::filesystem::path folder;

    Scratch() {
        auto name = (std::filesystem::temp_directory_path() / "espalier-test.XXXXXX").string();
        REQUIRE(mkdtemp(name.data()) != nullptr);
        folder = name;
    }
    Scratch(const Scratch&) = delete;
    ~Scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(folder, ignored);
    }

    void write(const std::string& name, std::string_view text) const {
        std::ofstream(folder / name) << text;
    }
};

}  // namespace espalier::testing
