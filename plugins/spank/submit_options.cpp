// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/submit_options.hpp"

#include <fmt/format.h>

#include "policy/job_record.hpp"
#include "policy/span.hpp"
#include "spank/boundary.hpp"
#include "spank/job_option.hpp"

namespace espalier::spank {
namespace {

JobOption& span_option() {
    static JobOption option(span_option_variable);
    return option;
}

int on_span(int /*id*/, const char* value, int /*remote*/) {
    return guarded([&]() -> Result<void> {
        if (!on_submit_side() || value == nullptr || span_option().is_inherited(value)) return {};
        if (const auto checked = check_span_syntax(value); !checked) {
            return failure("--span: " + checked.error().message);
        }
        span_option().offer(value);
        return {};
    });
}

}  // namespace

Result<void> declare_options(spank_t spank) {
    // Slurm copies the strings, but takes them as char*.
    std::string name = "span";
    std::string argument = "LEVEL[@WAIT]";
    std::string usage =
        "wait for nodes under one switch of LEVEL: leaf, a number, one of the site's level names, "
        "best or none; after WAIT (written like --time) take the best there is";
    spank_option option{name.data(), argument.data(), usage.data(), 1, 0, on_span};
    if (const auto status = spank_option_register(spank, &option); status != ESPANK_SUCCESS) {
        return failure(fmt::format("cannot declare --{}: {}", name, spank_strerror(status)));
    }
    return {};
}

void forget_enclosing_job() {
    forget_inherited(span_option_variable);
    forget_inherited(record_variable);
}

Result<void> pass_options_on(spank_t spank) {
    return span_option().finish_component(spank);
}

}  // namespace espalier::spank
