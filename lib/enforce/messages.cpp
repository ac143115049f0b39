// SPDX-License-Identifier: GPL-2.0-or-later
#include "enforce/messages.hpp"

#include <fmt/format.h>

namespace espalier::enforce {
namespace {

using Hit = OomFact::Hit;

// Whether the cgroup's peak has come to its limit. The peak stays a little below: the allocation
// that the kernel refused is not in it, and may be a huge page. An old kernel keeps no peak at all.
bool came_to(const Cgroup& group, Bytes limit) {
    constexpr Bytes huge_page = Bytes{2} << 20;
    return group.peak().value_or(limit) + 2 * huge_page >= limit - limit / 50;
}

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
    if (fact.hit == Hit::node) {
        return "the node ran short, not the job: run it again, and tell the administrator";
    }
    if (fact.hit == Hit::step) {
        return fmt::format("ask for more for the step, such as srun --mem={}M; the job has {}M",
                           std::min(2 * fact.limit_mb, job.request_mb), job.request_mb);
    }
    if (job.request_mb >= job.node_mb) {
        return "the job has all of this node's memory: ask for more nodes, or for larger ones";
    }
    return fmt::format("ask for more on each node, such as --mem={}M, or for fewer tasks on each",
                       std::min(2 * job.request_mb, job.node_mb));
}

const char* consequence(OnOom ended) {
    if (ended == OnOom::job) return "ending the job on all its nodes";
    if (ended == OnOom::step) return "ending the step on all its nodes";
    return "nothing else is ended; --on-oom=job would end the whole job";
}

}  // namespace

OomFact diagnose(const std::string& node, const Cgroup& job, const StepCgroup& step, OnOom rule) {
    // A job does not go on without its script.
    const auto ended = rule == OnOom::step && step.id == "batch" ? OnOom::job : rule;
    const auto fact = [&](Hit hit, const Cgroup& group, Bytes limit) {
        return OomFact{.node = node,
                       .step = step.id,
                       .hit = hit,
                       .limit_mb = megabytes(limit),
                       .peak_mb = megabytes(group.peak().value_or(limit)),
                       .ended = ended};
    };
    const auto job_limit = job.limit().value_or(0);
    const auto step_limit = step.limited.limit().value_or(job_limit);
    if (step_limit < job_limit && came_to(step.limited, step_limit)) {
        return fact(Hit::step, step.limited, step_limit);
    }
    return fact(came_to(job, job_limit) ? Hit::job : Hit::node, job, job_limit);
}

Lines explain_kill(const OomFact& fact, const Holders& holders, const Assignment& job) {
    Lines lines{
        fmt::format("out of memory on {}: the kernel killed a process of {}; the {}'s limit there "
                    "is {}M, and its peak was {}M",
                    fact.node, describe_step(fact.step), fact.hit == Hit::step ? "step" : "job",
                    fact.limit_mb, fact.peak_mb)};
    add_holders(lines, holders, fact.limit_mb);
    lines.push_back(remedy(fact, job));
    lines.emplace_back(consequence(fact.ended));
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
