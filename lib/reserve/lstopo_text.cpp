// SPDX-License-Identifier: GPL-2.0-or-later
#include "reserve/lstopo_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace espalier {
namespace {

constexpr int max_nesting = 64;

// The attribute that an object's tag lacks, if any.
std::string_view missing_set(std::string_view tag) {
    const auto has = [&](std::string_view text) { return tag.find(text) != tag.npos; };
    if (has(" type=\"Bridge\"") || has(" type=\"PCIDev\"") || has(" type=\"OSDev\"") ||
        has(" type=\"Misc\"")) {
        return {};
    }
    if (!has(" complete_cpuset=")) return "complete_cpuset";
    if ((has(" nodeset=") || has(" type=\"NUMANode\"")) && !has(" complete_nodeset="))
        return "complete_nodeset";
    return {};
}

}  // namespace

tl::expected<std::string, std::string> as_lstopo_writes(std::string_view xml) {
    std::string plain;
    int nesting = 0;
    for (std::size_t at = 0, open = xml.find('<'); open != xml.npos; open = xml.find('<', at)) {
        const auto fault = [&](std::string_view cause) {
            return tl::unexpected(fmt::format(
                "line {} {}", std::ranges::count(xml.substr(0, open), '\n') + 1, cause));
        };
        if (!plain.empty()) plain += xml.substr(at, open - at);
        const bool comment = xml.substr(open).starts_with("<!--");
        const std::string_view closing = comment ? "-->" : ">";
        const auto close = xml.find(closing, open);
        if (close == xml.npos) return fault("is cut short");
        at = close + closing.size();
        const auto tag = xml.substr(open, at - open);
        if (comment || (plain.empty() && !tag.starts_with("<topology"))) continue;
        plain += tag;
        if (tag.starts_with("</object")) --nesting;
        if (!tag.starts_with("<object")) continue;
        if (const auto name = missing_set(tag); !name.empty()) {
            return fault(fmt::format("has an object without its {}", name));
        }
        if (!tag.ends_with("/>") && ++nesting > max_nesting) {
            return fault(fmt::format("is more than {} objects deep", max_nesting));
        }
    }
    if (plain.empty()) return tl::unexpected(std::string("the file has no <topology> in UTF-8"));
    std::erase(plain, '\r');
    return plain + '\n';
}

int format_version_of(std::string_view xml) {
    constexpr std::string_view attribute = "version=";
    const auto tag = xml.substr(0, xml.find('>'));
    const auto at = tag.find(attribute);
    if (at == tag.npos) return 1;
    const auto quoted = tag.substr(at + attribute.size());
    const auto number = quoted.substr(std::min<std::size_t>(1, quoted.size()));
    return parse_digits<int>(number.substr(0, number.find_first_of(".\"'"))).value_or(1);
}

}  // namespace espalier
