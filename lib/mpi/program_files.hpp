// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "mpi/environment.hpp"
#include "mpi/rules.hpp"

// What can be told of a program without running it.

namespace espalier {

// A program of one family runs as N copies of rank 0, or not at all, under the other's launcher.
enum class MpiFamily { openmpi, mpich };

MpiFamily family_of(MpiKind kind);

// For messages.
std::string_view title_of(MpiFamily family);

// As a shell would find it, but for the folder `skipped`.
std::optional<std::filesystem::path> find_program(std::string_view name,
                                                  const Environment& environment,
                                                  const std::filesystem::path& skipped = {});

std::optional<MpiFamily> family_of_library(std::string_view soname);

// By the libraries that the file itself names. Unset for a script, a static program, or one that
// reaches MPI through another library.
std::optional<MpiFamily> linked_family(const std::filesystem::path& program);

}  // namespace espalier
