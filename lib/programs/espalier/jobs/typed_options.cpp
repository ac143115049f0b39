// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/jobs/typed_options.hpp"

namespace espalier::cli {

std::vector<Option> espalier_options() {
    std::vector<Option> options;
    for (const auto& option : job_options()) {
        options.push_back({.name = std::string(option.name),
                           .value = std::string(option.argument),
                           .help = std::string(option.usage),
                           .value_is_optional = option.value_is_optional});
    }
    return options;
}

Result<TypedOptions> espalier_options_in(const Call& call) {
    TypedOptions typed;
    for (const auto& option : job_options()) {
        auto value = call.value(std::string(option.name));
        if (!value) continue;
        if (value->empty() && (option.value_is_optional || option.argument.empty()))
            value = no_value;
        if (const auto checked = check_option(option, *value); !checked)
            return tl::unexpected(checked.error());
        typed.emplace(option.name, *value);
    }
    return typed;
}

}  // namespace espalier::cli
