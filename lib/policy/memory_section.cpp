// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/memory_section.hpp"

#include "job/memory_options.hpp"
#include "policy/names.hpp"

namespace espalier {

using yaml::store;
using yaml::Value;

Result<void> read_memory(const Value& section, const Site& site, Policy& policy) {
    auto& rules = policy.memory;
    auto done = section.read_section({
        {"on_oom",
         [&](const Value& value) {
             return store(rules.defaults.on_oom, value.parsed(parse_on_oom));
         }},
        {"warn_at",
         [&](const Value& value) {
             return store(rules.defaults.warning, value.parsed(parse_memory_warning));
         }},
        {"clean_shm",
         [&](const Value& value) { return store(rules.defaults.clean_shm, value.boolean()); }},
        {"partitions",
         [&](const Value& value) {
             return store(rules.partitions.emplace(), read_partition_list(value, site));
         }},
    });
    // The saved copy must stay usable when slurm.conf has changed beneath it.
    if (!done || site.allow_removed_partitions) return done;
    if (const auto able = check_memory_site(site.memory); !able) {
        return section.error(able.error().message + "; add that, or remove the memory section");
    }
    return {};
}

}  // namespace espalier
