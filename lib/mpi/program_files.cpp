// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/program_files.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "base/text.hpp"

namespace espalier {
namespace {

namespace fs = std::filesystem;

// Far more segments or dynamic entries than a linker writes.
constexpr std::size_t max_entries = 1024;
constexpr std::size_t max_soname_length = 64;

bool is_program(const fs::path& file) {
    struct stat facts {};
    return stat(file.c_str(), &facts) == 0 && S_ISREG(facts.st_mode) &&
           access(file.c_str(), X_OK) == 0;
}

// As many of them as the file has there.
template <typename Entry>
std::vector<Entry> read_entries(int file, std::uint64_t offset, std::size_t count) {
    std::vector<Entry> entries(std::min(count, max_entries));
    const auto bytes =
        pread(file, entries.data(), entries.size() * sizeof(Entry), static_cast<off_t>(offset));
    entries.resize(bytes > 0 ? static_cast<std::size_t>(bytes) / sizeof(Entry) : 0);
    return entries;
}

std::vector<std::string> needed_libraries(int file) {
    const auto header = read_entries<ElfW(Ehdr)>(file, 0, 1);
    if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0 ||
        header[0].e_phentsize != sizeof(ElfW(Phdr))) {
        return {};
    }
    const auto segments = read_entries<ElfW(Phdr)>(file, header[0].e_phoff, header[0].e_phnum);
    const auto dynamic = std::ranges::find(segments, ElfW(Word){PT_DYNAMIC}, &ElfW(Phdr)::p_type);
    if (dynamic == segments.end()) return {};
    const auto entries =
        read_entries<ElfW(Dyn)>(file, dynamic->p_offset, dynamic->p_filesz / sizeof(ElfW(Dyn)));
    const auto table = std::ranges::find(entries, DT_STRTAB, &ElfW(Dyn)::d_tag);
    if (table == entries.end()) return {};

    // The table of names is given by its address in memory.
    const auto address = table->d_un.d_ptr;
    const auto holder = std::ranges::find_if(segments, [&](const auto& segment) {
        return segment.p_type == PT_LOAD && address >= segment.p_vaddr &&
               address - segment.p_vaddr < segment.p_filesz;
    });
    if (holder == segments.end()) return {};
    std::vector<std::string> names;
    for (const auto& entry : entries) {
        if (entry.d_tag != DT_NEEDED) continue;
        const auto text = read_entries<char>(
            file, holder->p_offset + address - holder->p_vaddr + entry.d_un.d_val,
            max_soname_length);
        names.emplace_back(text.begin(), std::ranges::find(text, '\0'));
    }
    return names;
}

}  // namespace

MpiFamily family_of(MpiKind kind) {
    return kind == MpiKind::openmpi ? MpiFamily::openmpi : MpiFamily::mpich;
}

std::string_view title_of(MpiFamily family) {
    return family == MpiFamily::openmpi ? "Open MPI" : "MPICH or Intel MPI";
}

std::optional<fs::path> find_program(std::string_view name, const Environment& environment,
                                     const fs::path& skipped) {
    if (name.find('/') != name.npos) {
        return is_program(name) ? std::optional<fs::path>(name) : std::nullopt;
    }
    const auto path = value_in(environment, "PATH").value_or("/usr/bin:/bin");
    for (const auto entry : split(path, ':')) {
        const fs::path folder(entry.empty() ? "." : entry);
        std::error_code missing;
        if (is_program(folder / name) && !fs::equivalent(folder, skipped, missing)) {
            return folder / name;
        }
    }
    return std::nullopt;
}

// Fortran programs often name only the library of their language.
std::optional<MpiFamily> family_of_library(std::string_view soname) {
    constexpr std::array<std::string_view, 4> openmpi{"libmpi.so.40", "libmpi.so.20",
                                                      "libmpi_mpifh.so", "libmpi_usempi"};
    constexpr std::array<std::string_view, 4> mpich{"libmpi.so.12", "libmpich.so",
                                                    "libmpichfort.so", "libmpifort.so"};
    const auto starts = [&](std::string_view start) { return soname.starts_with(start); };
    if (std::ranges::any_of(openmpi, starts)) return MpiFamily::openmpi;
    if (std::ranges::any_of(mpich, starts)) return MpiFamily::mpich;
    return std::nullopt;
}

std::optional<MpiFamily> linked_family(const fs::path& program) {
    const int file = open(program.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return std::nullopt;
    const auto names = needed_libraries(file);
    close(file);
    for (const auto& name : names) {
        if (const auto family = family_of_library(name)) return family;
    }
    return std::nullopt;
}

}  // namespace espalier
