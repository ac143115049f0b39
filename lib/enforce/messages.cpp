// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/messages.hpp"

#include <fmt/format.h>

namespace espalier::enforce {
namespace {

using Hit = OomFact::Hit;

std::string describe_step(const std::string& step) {
    if (step == "batch") return "the batch script";
    if (step == "extern") return "the extern step (logins adopted into the job)";
    return is_digits(step) ? "step " + step : fmt::format("the {} step", step);
}

void add_holders(Lines& lines, const Holders& holders, std::uint64_t limit_mb) {
    std::string list;
    for (const auto& process : holders.largest) {
        list += fmt::format("{}{} (pid {}) {}M", list.empty() ? "" : ", ", printable(process.name),
                            process.pid, megabytes(process.resident));
    }
    if (!list.empty()) lines.push_back("largest processes seen: " + list);
    if (megabytes(holders.shared) > limit_mb / 10) {
        lines.push_back(fmt::format("shared memory and files in /dev/shm or a tmpfs hold {}M",
                                    megabytes(holders.shared)));
    }
}

// How much a killed program wanted is not known. Doubling finds out in few tries.
std::string remedy(const OomFact& fact, const Assignment& job) {
    using Unit = MemoryRun::Unit;
    const auto run = job.run.value_or(MemoryRun{});
    if (fact.hit == Hit::step) {
        return fmt::format("ask for more for the step, such as srun --mem={}M; the job has {}M",
                           std::min(2 * fact.limit_mb, job.request_mb), job.request_mb);
    }
    const auto most_mb = run.most_mb != 0 ? std::min(run.most_mb, job.node_mb) : job.node_mb;
    const bool has_all = run.unit == Unit::all || job.request_mb >= job.node_mb;
    if (has_all && (fact.hit == Hit::node || most_mb == job.node_mb)) {
        return "the job has all of this node's memory: ask for more nodes, or for larger ones";
    }
    if (fact.hit == Hit::node) {
        return "the node ran short, not the job: run it again, and tell the administrator";
    }
    if (job.request_mb >= most_mb) {
        return "the job has all that its partition allows on a node: ask for more nodes, or use "
               "another partition";
    }
    const auto wanted_mb = std::min(2 * job.request_mb, most_mb);
    if (run.unit != Unit::cpu && run.unit != Unit::gpu) {
        return fmt::format("ask for more on each node, such as --mem={}M{}", wanted_mb,
                           run.several_tasks ? ", or for fewer tasks on each" : "");
    }
    const auto each_mb = run.unit_mb * wanted_mb / std::max(job.request_mb, std::uint64_t{1});
    const std::string_view unit = run.unit == Unit::cpu ? "CPU" : "GPU";
    if (each_mb <= run.unit_mb) {
        return fmt::format("this node has no more for each {}: ask for more nodes, or larger ones",
                           unit);
    }
    return fmt::format("ask for more for each {}, such as --mem-per-{}={}M", unit, lowercase(unit),
                       each_mb);
}

const char* consequence(const Incident& incident) {
    if (incident.fact.ended == OnOom::job) return "ending the job on all its nodes";
    if (incident.slurm_ends_it) return "Slurm ends the step, as --oom-kill-step asks";
    if (incident.fact.ended == OnOom::step) return "ending the step on all its nodes";
    return incident.throttled ? "nothing is ended; --on-oom=job would end the whole job"
                              : "nothing else is ended; --on-oom=job would end the whole job";
}

}  // namespace

Lines explain_incident(const Incident& incident, const Holders& holders, const Assignment& job) {
    const auto& fact = incident.fact;
    Lines lines{fmt::format(
        "out of memory on {}: the kernel {} {}; the {}'s limit there is {}M, and its peak was {}M",
        fact.node, incident.throttled ? "has all but halted" : "killed a process of",
        describe_step(fact.step), fact.hit == Hit::step ? "step" : "job", fact.limit_mb,
        fact.peak_mb)};
    add_holders(lines, holders, fact.limit_mb);
    lines.push_back(remedy(fact, job));
    lines.emplace_back(consequence(incident));
    return lines;
}

Lines explain_warning(const std::string& node, Bytes held, Bytes limit, const Holders& holders) {
    Lines lines{fmt::format("memory warning on {}: the job holds {}M, {}% of its limit of {}M",
                            node, megabytes(held), held * 100 / std::max(limit, Bytes{1}),
                            megabytes(limit))};
    add_holders(lines, holders, megabytes(limit));
    return lines;
}

}  // namespace espalier::enforce
