// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/hosts.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "conf/conf_lines.hpp"

namespace espalier {
namespace {

bool is_name_letter(unsigned char c) {
    return c < 128 && (std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.');
}

bool matches(const std::string& pattern, const std::string& text) {
    return fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
}

// A description is "HOST ADAPTER" once the host has set it, and until then the maker's words.
std::string host_in(const std::string& description) {
    const auto word = description.substr(0, description.find_first_of(blanks));
    auto host = word.substr(0, word.find('.'));
    const bool by_maker =
        matches("*Mellanox Technologies*", description) || matches("*ConnectX*", description);
    const bool valid = host.size() <= 63 && std::ranges::all_of(host, is_name_letter);
    return by_maker || !valid || matches("localhost", host) ? "" : host;
}

std::string adapter_in(const std::string& description) {
    return std::string(trimmed(
        description.substr(std::min(description.find_first_of(blanks), description.size()))));
}

// "MF0;leaf-3:MQM9701/U1" is called leaf-3.
std::string switch_name_in(std::string description) {
    if (const auto mark = description.find_last_of(";#"); mark != description.npos)
        description.erase(0, mark + 1);
    auto name = std::string(trimmed(description.substr(0, description.find(':'))));
    const bool valid = name.size() <= 56 && std::ranges::all_of(name, is_name_letter);
    return valid ? name : "";
}

}  // namespace

Names hosts_of(const std::vector<Device>& devices, const Names& patterns,
               const ReaderSupport& support, Names& warnings) {
    std::map<std::string, std::size_t> uses;
    for (const auto& device : devices) ++uses[device.description];
    Names hosts(devices.size());
    std::vector<std::size_t> nameless;
    std::set<std::string> ambiguous;
    std::size_t helpers = 0;
    std::size_t unmatched = 0;
    for (std::size_t at = 0; at < devices.size(); ++at) {
        const auto& description = devices[at].description;
        const auto wanted = [&](const auto& each) {
            return matches(each, description) || matches(each, adapter_in(description));
        };
        if (devices[at].kind == Device::Kind::is_switch) continue;
        if (devices[at].kind == Device::Kind::router ||
            matches("*Aggregation Node*", description)) {
            ++helpers;
        } else if (!patterns.empty() && std::ranges::none_of(patterns, wanted)) {
            ++unmatched;
        } else if ((hosts[at] = host_in(description)).empty()) {
            nameless.push_back(at);
        } else if (uses[description] > 1) {
            ambiguous.insert(hosts[at]);
        }
    }
    if (helpers > 0)
        warnings.push_back(
            fmt::format("left out {} aggregation nodes and routers, which are no hosts", helpers));
    if (unmatched > 0)
        warnings.push_back(
            fmt::format("left out {} adapters that --adapters does not match", unmatched));
    if (!ambiguous.empty()) {
        warnings.push_back(fmt::format(
            "several adapters have the same description on {}; check that each name is one host's",
            excerpt(support.compress(Names(ambiguous.begin(), ambiguous.end())), 200)));
    }
    if (nameless.empty()) return hosts;
    const bool none_is_named = std::ranges::all_of(hosts, &std::string::empty);
    for (const auto at : nameless) hosts[at] = none_is_named ? "h" + devices[at].guid : "";
    warnings.push_back(
        fmt::format("{} {} adapters without a host name; run rdma-ndd on the hosts, or give "
                    "ibnetdiscover a --node-name-map",
                    none_is_named ? "used GUIDs for the" : "left out", nameless.size()));
    return hosts;
}

Names switch_names(const std::vector<Device>& devices) {
    Names names;
    std::map<std::string, std::size_t> uses;
    for (const auto& device : devices) {
        ++uses[names.emplace_back(
            device.kind == Device::Kind::is_switch ? switch_name_in(device.description) : "")];
    }
    for (std::size_t at = 0; at < devices.size(); ++at) {
        if (names[at].empty() || uses[names[at]] > 1) names[at] = "sw-" + devices[at].guid;
    }
    return names;
}

}  // namespace espalier
