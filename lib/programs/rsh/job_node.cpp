// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/rsh/job_node.hpp"

#include <fmt/format.h>
#include <netdb.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "base/process.hpp"
#include "base/text.hpp"

namespace espalier::rsh {
namespace {

struct Component {
    std::string nodes;
    std::optional<unsigned> number;
};

std::vector<Component> components() {
    std::vector<Component> found;
    for (unsigned number = 0;; ++number) {
        const auto name = fmt::format("SLURM_JOB_NODELIST_HET_GROUP_{}", number);
        const char* nodes = std::getenv(name.c_str());
        if (nodes == nullptr) break;
        found.push_back({nodes, number});
    }
    const char* nodes = std::getenv("SLURM_JOB_NODELIST");
    if (found.empty() && nodes != nullptr) found.push_back({nodes, std::nullopt});
    return found;
}

std::set<std::string> addresses_of(const std::string& host) {
    addrinfo wanted{};
    wanted.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (getaddrinfo(host.c_str(), nullptr, &wanted, &found) != 0) return {};
    std::set<std::string> addresses;
    for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
        std::array<char, NI_MAXHOST> text{};
        if (getnameinfo(one->ai_addr, one->ai_addrlen, text.data(), text.size(), nullptr, 0,
                        NI_NUMERICHOST) == 0) {
            addresses.insert(text.data());
        }
    }
    freeaddrinfo(found);
    return addresses;
}

// Empty if there is none.
Result<std::string> by_node_name(const std::string& host, const std::string& nodes) {
    return lines_from({"scontrol", "show", "hostnames", nodes}).map([&](const auto& names) {
        const auto found = std::ranges::find(names, lowercase(host), lowercase);
        return found == names.end() ? std::string() : *found;
    });
}

// This asks the controller and the name service, so it comes second.
Result<std::string> by_address(const std::string& host, const std::string& nodes) {
    const auto lines = lines_from({"sinfo", "-haN", "--nodes=" + nodes, "--format=%N %n %o"});
    if (!lines) return tl::unexpected(lines.error());
    const auto wanted = addresses_of(host);
    const auto is_named = [&](std::string_view name) { return lowercase(name) == lowercase(host); };
    const auto has_address = [&](std::string_view name) {
        return !wanted.empty() &&
               std::ranges::any_of(addresses_of(std::string(name)),
                                   [&](auto& one) { return wanted.contains(one); });
    };
    for (const auto& test : {std::function<bool(std::string_view)>(is_named), {has_address}}) {
        for (const auto& line : *lines) {
            const auto names = split(line, ' ');
            if (std::any_of(names.begin() + 1, names.end(), test))
                return std::string(names.front());
        }
    }
    return "";
}

}  // namespace

Result<JobNode> find_job_node(const std::string& host) {
    const char* job = std::getenv("SLURM_JOB_ID");
    const auto parts = components();
    if (job == nullptr || parts.empty()) {
        return failure("this is not a Slurm job; run it under sbatch, salloc or srun");
    }
    const char* here = std::getenv("SLURMD_NODENAME");
    const bool is_here = here != nullptr && (host == "localhost" || host == "127.0.0.1");
    for (const auto find : {by_node_name, by_address}) {
        for (const auto& part : parts) {
            const auto name = find(is_here ? here : host, part.nodes);
            if (!name) return tl::unexpected(name.error());
            if (!name->empty()) return JobNode{*name, part.number};
        }
    }
    std::string nodes;
    for (const auto& part : parts) nodes += (nodes.empty() ? "" : ",") + part.nodes;
    return failure(fmt::format("{} is not a node of job {}, which has {}", printable(host),
                               printable(job), printable(nodes, 200)));
}

}  // namespace espalier::rsh
