// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/submit_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "job/options_text.hpp"
#include "slurm/srun/mpi.h"
#include "spank/boundary.hpp"
#include "spank/option_carrier.hpp"

namespace espalier::spank {
namespace {

// In the order of job_options().
std::vector<OptionCarrier>& options() {
    static auto all = [] {
        std::vector<OptionCarrier> made;
        for (const auto& spec : job_options()) made.emplace_back(option_variable(spec.name));
        return made;
    }();
    return all;
}

// ESPALIER_OPTIONS, once the command's own options have been read. A step keeps its job's options.
const std::optional<std::string>& options_text() {
    static const auto text = []() -> std::optional<std::string> {
        const char* value = std::getenv(options_text_variable);
        if (value == nullptr) return std::nullopt;
        std::string copy = value;
        if (spank_context() != S_CTX_LOCAL) return copy;
        if (!esp_srun_read().allocates) return std::nullopt;
        unsetenv(options_text_variable);  // or jobs that the tasks submit would inherit it
        return copy;
    }();
    return text;
}

// Neither salloc nor srun sends the controller its environment, nor sbatch under --export=NONE.
Result<void> pass_options_text_on(spank_t spank) {
    OptionCarrier entry(options_text_entry);
    if (const auto& text = options_text()) {
        if (const auto read = parse_options_text(*text); !read) return tl::unexpected(read.error());
        entry.offer(text->c_str());
    }
    return entry.finish_component(spank);
}

int on_option(int id, const char* value, int /*remote*/) {
    return guarded([&]() -> Result<void> {
        auto& option = options().at(id);
        if (!on_submit_side() || (value != nullptr && option.is_inherited(value))) return {};
        const auto& spec = job_options()[id];
        const std::string text(value != nullptr ? value : no_value);
        if (auto checked = check_option(spec, text); !checked) return checked;
        option.offer(text.c_str());
        return {};
    });
}

}  // namespace

Result<void> declare_options(spank_t spank) {
    int id = 0;
    for (const auto& spec : job_options()) {
        // Slurm copies the strings, but takes them as char*.
        std::string name(spec.name);
        std::string argument(spec.argument);
        std::string usage(spec.usage);
        spank_option option{.name = name.data(),
                            .arginfo = argument.data(),
                            .usage = usage.data(),
                            .has_arg = spec.argument.empty()    ? 0
                                       : spec.value_is_optional ? 2
                                                                : 1,
                            .val = id++,
                            .cb = on_option};
        if (const auto status = spank_option_register(spank, &option); status != ESPANK_SUCCESS) {
            return failure(fmt::format("cannot declare --{}: {}", name, spank_strerror(status)));
        }
    }
    return {};
}

void forget_enclosing_job() {
    for (const auto& spec : job_options()) forget_inherited(option_variable(spec.name));
    forget_inherited(options_text_entry);
    forget_inherited(record_variable);
}

std::optional<std::string> typed_option(std::string_view name) {
    const auto specs = job_options();
    const auto spec = std::ranges::find(specs, name, &JobOption::name);
    if (const auto& typed = options().at(spec - specs.begin()).value()) return typed;
    const auto in_text = parse_options_text(options_text().value_or("")).value_or(TypedOptions{});
    const auto found = in_text.find(name);
    return found == in_text.end() ? std::nullopt : std::optional(found->second);
}

Result<void> pass_options_on(spank_t spank) {
    for (auto& option : options()) {
        if (auto done = option.finish_component(spank); !done) return done;
    }
    return pass_options_text_on(spank);
}

}  // namespace espalier::spank
