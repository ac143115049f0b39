// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/ibnetdiscover.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cctype>
#include <optional>
#include <unordered_map>

#include "conf/conf_lines.hpp"

namespace espalier {
namespace {

std::string in_lower_case(std::string_view text) {
    std::string lower(text);
    for (auto& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return lower;
}

// The first quoted text of a line, such as "S-0002c90300080e84", less its letter.
std::string guid_in(std::string_view line) {
    const auto open = line.find('"');
    const auto close = line.find('"', open + 1);
    if (open == line.npos || close == line.npos || close - open < 4 || close - open > 19) return "";
    auto guid = in_lower_case(line.substr(open + 3, close - open - 3));
    return guid.find_first_not_of("0123456789abcdef") == guid.npos ? guid : "";
}

// A description may hold any character, quotes too.
std::string description_in(std::string_view line) {
    const auto open = line.find('"', line.find('#'));
    const auto close = line.rfind('"');
    return open < close && close != line.npos
               ? std::string(trimmed(line.substr(open + 1, close - open - 1)))
               : "";
}

std::optional<Device::Kind> kind_of(std::string_view line) {
    const auto word =
        in_lower_case(line.substr(0, std::min<std::size_t>(line.find_first_of(blanks), 16)));
    if (word == "switch") return Device::Kind::is_switch;
    if (word == "ca" || word == "hca") return Device::Kind::adapter;
    if (word == "rt") return Device::Kind::router;
    return std::nullopt;
}

struct Link {
    std::size_t from;
    std::string to;
    int line;
};

}  // namespace

tl::expected<std::vector<Device>, Finding> read_ibnetdiscover(std::string_view text,
                                                              const std::string& path) {
    const auto fault = [&](int line, const std::string& cause) {
        return tl::unexpected(Finding{
            Finding::Severity::error, {path, line}, cause + "; run 'ibnetdiscover >FILE' again"});
    };
    if (text.find('\0') != text.npos) return fault(1, "it is binary or UTF-16, not plain text");
    if (text.find('\n') == text.npos && text.find('\r') != text.npos) {
        return fault(1, "its lines end in a bare carriage return (CR)");
    }
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    std::vector<Device> devices;
    std::unordered_map<std::string, std::size_t> by_guid;
    std::vector<Link> links;
    int last_device_line = 0;
    for (int number = 1; !text.empty(); ++number) {
        const auto line = trimmed(take_line(text));
        const auto kind = kind_of(line);
        if (!kind && !line.starts_with('[')) continue;
        auto guid = guid_in(line);
        if (guid.empty() || (!kind && devices.empty()))
            return fault(number, "the line is damaged or cut short");
        if (!kind) {
            links.push_back({devices.size() - 1, std::move(guid), number});
            continue;
        }
        if (!by_guid.emplace(guid, devices.size()).second)
            return fault(number, fmt::format("{} is listed twice", guid));
        devices.push_back({*kind, std::move(guid), description_in(line)});
        last_device_line = number;
    }
    if (std::ranges::count(devices, Device::Kind::is_switch, &Device::kind) == 0) {
        return fault(1, "it is empty, or has no switch in the form of ibnetdiscover");
    }
    for (const auto& [from, guid, line] : links) {
        const auto to = by_guid.find(guid);
        if (to == by_guid.end())
            return fault(
                line,
                fmt::format("the dump is cut short: this port leads to {}, which it lacks", guid));
        devices[from].links.push_back(to->second);
        devices[to->second].links.push_back(from);
    }
    if (links.empty() || links.back().line < last_device_line) {
        return fault(last_device_line, "the dump is cut short: this device has no ports");
    }
    for (auto& device : devices) {
        std::ranges::sort(device.links);
        device.links.erase(std::unique(device.links.begin(), device.links.end()),
                           device.links.end());
    }
    return devices;
}

}  // namespace espalier
