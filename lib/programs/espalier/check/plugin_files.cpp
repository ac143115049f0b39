// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/check/plugin_files.hpp"

#include <dlfcn.h>
#include <link.h>
#include <slurm/slurm.h>
#include <cstring>

#include "base/files.hpp"

namespace espalier::cli {
namespace {

namespace fs = std::filesystem;

// Zeroes past the end of the file.
template <typename T>
T read_at(const std::string& bytes, std::uint64_t offset) {
    T value{};
    if (offset <= bytes.size() && sizeof value <= bytes.size() - offset) {
        std::memcpy(&value, bytes.data() + offset, sizeof value);
    }
    return value;
}

bool has_file(const fs::path& folder, const char* name) {
    std::error_code missing;
    return fs::exists(folder / name, missing);
}

}  // namespace

fs::path own_plugin_folder() {
    std::error_code ignored;
    const auto program = fs::read_symlink("/proc/self/exe", ignored);
    return (program.parent_path() / ESPALIER_PLUGINS_FROM_BIN).lexically_normal();
}

std::optional<fs::path> stock_plugin_folder() {
    Dl_info library{};
    if (dladdr(reinterpret_cast<void*>(&slurm_api_version), &library) == 0) return std::nullopt;
    std::error_code ignored;
    const auto libraries = fs::canonical(library.dli_fname, ignored).parent_path();
    for (const auto* name : {"slurm-wlm", "slurm"}) {
        if (has_file(libraries / name, "select_cons_tres.so")) return libraries / name;
    }
    return std::nullopt;
}

bool holds_espalier(const fs::path& folder) {
    return has_file(folder, "job_submit_espalier.so") ||
           has_file(folder, "libespalier-controller.so");
}

std::optional<std::uint32_t> plugin_version(const fs::path& file) {
    constexpr std::size_t largest = std::size_t{64} << 20;
    const auto bytes = read_file(file, largest).value_or(std::nullopt).value_or("");
    if (!bytes.starts_with(ELFMAG)) return std::nullopt;
    const auto header = read_at<ElfW(Ehdr)>(bytes, 0);
    const auto section = [&](std::uint64_t number) {
        return read_at<ElfW(Shdr)>(bytes, header.e_shoff + number * sizeof(ElfW(Shdr)));
    };
    for (unsigned number = 0; number < header.e_shnum; ++number) {
        const auto table = section(number);
        if (table.sh_type != SHT_DYNSYM || table.sh_size > bytes.size()) continue;
        for (std::uint64_t at = 0; at < table.sh_size; at += sizeof(ElfW(Sym))) {
            const auto symbol = read_at<ElfW(Sym)>(bytes, table.sh_offset + at);
            const auto name = section(table.sh_link).sh_offset + symbol.st_name;
            if (name >= bytes.size() || std::strcmp(&bytes[name], "plugin_version") != 0) continue;
            const auto home = section(symbol.st_shndx);
            return read_at<std::uint32_t>(bytes, home.sh_offset + symbol.st_value - home.sh_addr);
        }
        break;
    }
    return std::nullopt;
}

}  // namespace espalier::cli
