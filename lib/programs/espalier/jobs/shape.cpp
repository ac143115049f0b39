// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/shape.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/memory_size.hpp"
#include "base/text.hpp"
#include "job/wait.hpp"
#include "programs/espalier/hostlist.hpp"

namespace espalier::cli {
namespace {

class ShapeReader {
public:
    explicit ShapeReader(const Call& call) : call_(call) {}

    Result<JobShape> read() && {
        read_nodes();
        job_.tasks = number("ntasks", 100'000'000);
        job_.tasks_per_node = number("ntasks-per-node", 65'533);
        job_.cpus_per_task = number("cpus-per-task", 65'533);
        job_.threads_per_core = number("threads-per-core", 65'533);
        if (call_.has("mem")) job_.memory_mb = parsed("mem", parse_memory_mb);
        if (call_.has("mem-per-cpu"))
            job_.memory_mb_per_cpu = parsed("mem-per-cpu", parse_memory_mb);
        if (call_.has("time")) {
            job_.minutes =
                (parsed("time", parse_wait).value_or(std::chrono::seconds{}).count() + 59) / 60;
        }
        job_.exclusive = call_.has("exclusive");
        job_.use_min_nodes = call_.has("use-min-nodes");
        job_.gres_per_job = gpus("gpus");
        job_.gres_per_task = gpus("gpus-per-task");
        job_.gres_per_node = text("gres");
        if (const auto more = gpus("gpus-per-node"); !more.empty()) {
            job_.gres_per_node += (job_.gres_per_node.empty() ? "" : ",") + more;
        }
        job_.constraint = text("constraint");
        job_.required = hostlist("nodelist");
        job_.excluded = hostlist("exclude");
        job_.partitions = text("partition");
        job_.qos = text("qos");
        job_.account = text("account");
        job_.reservation = text("reservation");
        job_.user = getuid();
        gather(outcome_, espalier_options_in(call_).map([&](auto&& all) { job_.options = all; }));
        return outcome_.map([&] { return job_; });
    }

private:
    std::string text(const char* name) const { return call_.value(name).value_or(""); }

    template <typename T>
    T parsed(const char* name, Result<T> (*parse)(std::string_view)) {
        const auto value = parse(text(name));
        if (!value) gather(outcome_, failure(fmt::format("--{}: {}", name, value.error().message)));
        return value.value_or(T{});
    }

    std::uint32_t number_in(const char* name, std::string_view digits, std::uint32_t most) {
        const auto value = parse_digits<std::uint32_t>(digits).value_or(0);
        if (call_.has(name) && (value == 0 || value > most)) {
            gather(outcome_, failure(fmt::format("--{}: '{}' is not a number from 1 to {}", name,
                                                 printable(digits), most)));
        }
        return value;
    }

    std::uint32_t number(const char* name, std::uint32_t most) {
        return number_in(name, text(name), most);
    }

    std::string hostlist(const char* name) {
        parsed(name, expand_hostlist);
        return text(name);
    }

    std::string gpus(const char* name) {
        const auto value = text(name);
        number_in(name, split(value, ':').back(), 100'000'000);
        return value.empty() ? "" : "gpu:" + value;
    }

    void read_nodes() {
        const auto range = text("nodes");
        const auto dash = range.find('-');
        job_.min_nodes = number_in("nodes", range.substr(0, dash), max_hostlist_names);
        job_.max_nodes = number_in("nodes", range.substr(dash + 1), max_hostlist_names);
        if (job_.min_nodes > job_.max_nodes)
            gather(outcome_, failure("--nodes: write the smaller number first"));
    }

    const Call& call_;
    JobShape job_;
    Result<void> outcome_;
};

}  // namespace

std::uint32_t JobShape::cpus() const {
    const std::uint64_t all =
        tasks > 0 ? tasks : std::uint64_t{std::max(min_nodes, 1U)} * std::max(tasks_per_node, 1U);
    return std::min<std::uint64_t>(all * std::max(cpus_per_task, 1U), INT32_MAX);
}

std::vector<Option> resource_options() {
    return {{"nodes", "MIN[-MAX]", "Nodes", 'N'},
            {"ntasks", "N", "Tasks", 'n'},
            {"cpus-per-task", "N", "CPUs for each task", 'c'},
            {"ntasks-per-node", "N", "Tasks on each node"},
            {"threads-per-core", "N", "Hardware threads to use of each core"},
            {"mem", "SIZE", "Memory on each node"},
            {"mem-per-cpu", "SIZE", "Memory for each CPU"},
            {"gpus", "[TYPE:]N", "GPUs in all", 'G'},
            {"gpus-per-node", "[TYPE:]N", "GPUs on each node"},
            {"gpus-per-task", "[TYPE:]N", "GPUs for each task"},
            {"gres", "LIST", "Generic resources on each node"},
            {"constraint", "FEATURES", "Features that the nodes must have", 'C'},
            {"nodelist", "NODES", "Nodes that the job must have", 'w'},
            {"exclude", "NODES", "Nodes that it must not have", 'x'},
            {"exclusive", "", "Share no node"},
            {"use-min-nodes", "", "Take the fewest nodes of a range"},
            {"partition", "NAMES", "Partitions", 'p'},
            {"qos", "NAME", "Quality of service", 'q'},
            {"account", "NAME", "Account", 'A'},
            {"reservation", "NAME", "Advance reservation"},
            {"time", "TIME", "Time limit", 't'}};
}

std::vector<Option> espalier_options() {
    std::vector<Option> options;
    for (const auto& spec : job_options()) {
        options.push_back({std::string(spec.name), std::string(spec.argument),
                           std::string(spec.usage), '\0', spec.value_is_optional});
    }
    return options;
}

Result<JobShape> shape_of(const Call& call) {
    return ShapeReader(call).read();
}

Result<std::map<std::string, std::string>> espalier_options_in(const Call& call) {
    std::map<std::string, std::string> options;
    for (const auto& spec : job_options()) {
        auto value = call.value(std::string(spec.name));
        if (!value) continue;
        if (value->empty() && spec.value_is_optional) value = no_value;
        if (const auto checked = check_option(spec, *value); !checked)
            return tl::unexpected(checked.error());
        options.emplace(spec.name, *value);
    }
    return options;
}

Request request_of(const JobShape& job) {
    Request request{.min_nodes = std::max(job.min_nodes, 1U),
                    .max_nodes = job.max_nodes > 0 ? job.max_nodes : unlimited,
                    .cpus = job.cpus(),
                    .gpus = gpus_in(job.gres_per_job),
                    .exclusive = job.exclusive || job.options.contains("whole-nodes")};
    if (job.tasks > 0 && job.tasks_per_node > 0) {
        request.min_nodes = std::max(request.min_nodes, (job.tasks - 1) / job.tasks_per_node + 1);
    }
    for (const auto most : {job.tasks, request.gpus}) {
        if (most > 0)
            request.max_nodes = std::max(request.min_nodes, std::min(request.max_nodes, most));
    }
    if (job.max_nodes > job.min_nodes) {
        request.count =
            job.use_min_nodes || request.gpus > 0 ? Request::Count::fewest : Request::Count::most;
    }
    return request;
}

NodeNeeds needs_of(const JobShape& job) {
    const auto task_cpus = std::max(job.cpus_per_task, 1U);
    return {.cpus = std::max(job.tasks_per_node, 1U) * task_cpus,
            .cpus_per_task = task_cpus,
            .threads_per_core = job.threads_per_core,
            .memory_mb = job.memory_mb.value_or(0),
            .memory_mb_per_cpu = job.memory_mb_per_cpu,
            .gpus = std::max(gpus_in(job.gres_per_node), std::min(gpus_in(job.gres_per_job), 1U)),
            .gpus_per_task = gpus_in(job.gres_per_task),
            .constraint = job.constraint};
}

}  // namespace espalier::cli
