// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/kernel_text.hpp"

#include <fcntl.h>

#include <array>

#include "base/descriptor.hpp"

namespace espalier::enforce {

std::string kernel_text(const std::filesystem::path& file) {
    const Descriptor source(open(file.c_str(), O_RDONLY | O_CLOEXEC));
    std::string text;
    std::array<char, 4096> buffer{};
    while (source) {
        const auto length = read(source.get(), buffer.data(), buffer.size());
        if (length <= 0) break;
        text.append(buffer.data(), length);
    }
    return text;
}

bool write_kernel_text(const std::filesystem::path& file, std::string_view text) {
    const Descriptor target(open(file.c_str(), O_WRONLY | O_CLOEXEC));
    return target && write(target.get(), text.data(), text.size()) >= 0;
}

std::string_view word_after(std::string_view text, std::string_view key) {
    for (auto line : split(text, '\n')) {
        if (!line.starts_with(key)) continue;
        line.remove_prefix(key.size());
        line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
        return line.substr(0, line.find_first_of(" \t"));
    }
    return {};
}

std::optional<std::uint64_t> number_after(std::string_view text, std::string_view key) {
    return parse_digits<std::uint64_t>(word_after(text, key));
}

}  // namespace espalier::enforce
