// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/import.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "conf/hosts.hpp"
#include "conf/tree_checks.hpp"

namespace espalier {
namespace {

using Ids = std::vector<std::size_t>;

void sort_unique(auto& values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

// A switch in one of its roles: one with hosts may also join its neighbours.
struct Role {
    std::size_t device = 0;
    std::string name;
    unsigned level = 1;
    Ids children = {};
    Ids leaves = {};  // all below it, in order
    Names hosts = {};
    bool dropped = false;
};

class Importer {
public:
    Importer(const std::vector<Device>& devices, const Names& patterns,
             const ReaderSupport& support)
        : devices_(devices),
          support_(support),
          hosts_(hosts_of(devices, patterns, support, result_.warnings)),
          names_(switch_names(devices)),
          level_(devices.size()),
          role_of_(devices.size()) {}

    Import run() && {
        find_leaves();
        find_upper_switches();
        drop_idle_switches();
        constexpr int most_rounds = 8;
        for (int round = 0; round < most_rounds && join_neighbours();) ++round;
        warn_of_networks();
        warn_of_shape();
        std::ranges::transform(roles_, std::back_inserter(result_.switches), [&](const Role& role) {
            ImportedSwitch each{role.dropped ? "" : role.name, role.level, role.hosts};
            for (const auto child : role.children) each.switches.push_back(roles_[child].name);
            std::ranges::sort(each.switches);
            return each;
        });
        std::erase_if(result_.switches, [](const auto& each) { return each.name.empty(); });
        std::ranges::sort(result_.switches, {},
                          [](const auto& each) { return std::tie(each.level, each.name); });
        return std::move(result_);
    }

private:
    bool is_switch(std::size_t device) const {
        return devices_[device].kind == Device::Kind::is_switch;
    }

    void find_leaves() {
        for (std::size_t at = 0; at < devices_.size(); ++at) {
            Role leaf{at, names_[at], 1, {}, {roles_.size()}};
            for (const auto other : devices_[at].links) {
                if (is_switch(at) && !hosts_[other].empty()) leaf.hosts.push_back(hosts_[other]);
            }
            if (leaf.hosts.empty()) continue;
            sort_unique(leaf.hosts);
            level_[at] = 1;
            role_of_[at] = roles_.size();
            roles_.push_back(std::move(leaf));
        }
    }

    Role above(std::size_t device, std::string name, Ids children) const {
        Role role{device, std::move(name), 0, std::move(children)};
        for (const auto child : role.children) {
            role.level = std::max(role.level, roles_[child].level + 1);
            role.leaves.insert(role.leaves.end(), roles_[child].leaves.begin(),
                               roles_[child].leaves.end());
        }
        sort_unique(role.leaves);
        return role;
    }

    void find_upper_switches() {
        constexpr unsigned most_levels = 16;
        for (std::size_t first = 0, end = 0;
             first < roles_.size() && roles_[first].level < most_levels; first = end) {
            std::map<std::size_t, Ids> parents;
            for (end = first; end < roles_.size(); ++end) {
                for (const auto other : devices_[roles_[end].device].links) {
                    if (is_switch(other) && level_[other] == 0) parents[other].push_back(end);
                }
            }
            for (auto& [device, children] : parents) {
                role_of_[device] = roles_.size();
                level_[device] =
                    roles_.emplace_back(above(device, names_[device], std::move(children))).level;
            }
        }
    }

    bool adds_leaves(const Role& role) const {
        return std::ranges::none_of(
            role.children, [&](auto child) { return roles_[child].leaves == role.leaves; });
    }

    // From the top down, those that join nothing: the leaves of another network, say.
    void drop_idle_switches() {
        std::vector<bool> has_parent(roles_.size());
        for (auto at = roles_.size(); at-- > 0;) {
            auto& role = roles_[at];
            role.dropped = !has_parent[at] && !adds_leaves(role);
            for (const auto child : role.children)
                has_parent[child] = has_parent[child] || !role.dropped;
        }
        std::size_t idle = std::ranges::count_if(roles_, &Role::dropped);
        for (std::size_t at = 0; at < devices_.size(); ++at)
            idle += is_switch(at) && level_[at] == 0 ? 1 : 0;
        if (idle > 0)
            result_.warnings.push_back(
                fmt::format("left out {} switches that join no hosts", idle));
    }

    // By role: the switches without a parent that are above it, or itself.
    std::vector<Ids> tops_by_role() const {
        std::vector<Ids> tops(roles_.size());
        for (auto at = roles_.size(); at-- > 0;) {
            if (roles_[at].dropped) continue;
            if (tops[at].empty()) tops[at] = {at};
            sort_unique(tops[at]);
            for (const auto child : roles_[at].children)
                tops[child].insert(tops[child].end(), tops[at].begin(), tops[at].end());
        }
        return tops;
    }

    bool has_peer(std::size_t device) const {
        return level_[device] > 0 && std::ranges::any_of(devices_[device].links, [&](auto other) {
                   return level_[other] == level_[device];
               });
    }

    // Where only a cable between equals joins two parts, the switch at one end gets a second line,
    // NAME-up, above both. Returns whether any did.
    bool join_neighbours() {
        const auto tops = tops_by_role();
        std::vector<Role> offers;
        for (std::size_t at = 0; at < devices_.size(); ++at) {
            if (!has_peer(at)) continue;
            auto children = tops[role_of_[at]];
            for (const auto other : devices_[at].links) {
                if (level_[other] == 0) continue;
                children.insert(children.end(), tops[role_of_[other]].begin(),
                                tops[role_of_[other]].end());
            }
            sort_unique(children);
            auto offer = above(at, names_[at] + "-up", std::move(children));
            if (offer.children.size() > 1 && adds_leaves(offer)) offers.push_back(std::move(offer));
        }
        std::ranges::stable_sort(offers, std::greater{},
                                 [](const Role& each) { return each.leaves.size(); });
        std::set<std::size_t> taken;
        for (auto& offer : offers) {
            if (std::ranges::any_of(offer.children,
                                    [&](auto child) { return taken.contains(child); }))
                continue;
            taken.insert(offer.children.begin(), offer.children.end());
            const auto stem = offer.name;
            for (int number = 2; std::ranges::count(roles_, offer.name, &Role::name) > 0;
                 ++number) {
                offer.name = stem + std::to_string(number);
            }
            roles_.push_back(std::move(offer));
        }
        return !taken.empty();
    }

    void warn_of_networks() {
        std::map<std::string, Ids> leaves_of;
        for (std::size_t at = 0; at < roles_.size(); ++at) {
            for (const auto& host : roles_[at].hosts) leaves_of[host].push_back(at);
        }
        Names several;
        for (const auto& [host, leaves] : leaves_of) {
            if (leaves.size() > 1) several.push_back(host);
        }
        if (several.empty()) return;
        const auto& largest = std::ranges::max_element(roles_, {}, [](const Role& each) {
                                  return each.hosts.size();
                              })->hosts;
        std::set<Ids> ways;
        for (const auto& host : largest) ways.insert(leaves_of[host]);
        const bool joins_leaves = ways.size() > 1 && 10 * largest.size() >= 9 * leaves_of.size();
        const auto cause = joins_leaves
                               ? fmt::format(
                                     "switch {} has the hosts of several other leaves, as a "
                                     "storage network would, "
                                     "so all jobs seem to fit one leaf",
                                     std::ranges::find(roles_, largest, &Role::hosts)->name)
                               : describe_nodes(several, support_) +
                                     " hang on more than one leaf, which is right for rails";
        result_.warnings.push_back(
            cause + "; to leave other networks out, name the compute adapters with --adapters");
    }

    void warn_of_shape() {
        std::size_t sideways = 0;
        for (std::size_t at = 0; at < devices_.size(); ++at) sideways += has_peer(at) ? 1 : 0;
        if (sideways > 0) {
            result_.warnings.push_back(fmt::format(
                "left out the cables between {} switches of equal level, which would make cycles; "
                "a line NAME-up stands for those that alone join two parts",
                sideways));
        }
        std::set<std::string_view> all;
        std::size_t most = 0;
        const auto tops = tops_by_role();
        for (std::size_t at = 0; at < roles_.size(); ++at) {
            all.insert(roles_[at].hosts.begin(), roles_[at].hosts.end());
            if (tops[at] != Ids{at}) continue;
            std::set<std::string_view> below;
            for (const auto leaf : roles_[at].leaves)
                below.insert(roles_[leaf].hosts.begin(), roles_[leaf].hosts.end());
            most = std::max(most, below.size());
        }
        if (most == all.size()) return;
        result_.warnings.push_back(fmt::format(
            "no switch is above all {} hosts, so a job can have at most {}; if they can all reach "
            "each other, add a switch that lists the top ones",
            all.size(), most));
    }

    const std::vector<Device>& devices_;
    const ReaderSupport& support_;
    Import result_;
    Names hosts_;
    Names names_;
    std::vector<unsigned> level_;  // by device; 0 for one that is in no role
    Ids role_of_;                  // by device: its first
    std::vector<Role> roles_;      // children before parents
};

}  // namespace

Import import_fabric(const std::vector<Device>& devices, const Names& adapter_patterns,
                     const ReaderSupport& support) {
    return Importer(devices, adapter_patterns, support).run();
}

}  // namespace espalier
