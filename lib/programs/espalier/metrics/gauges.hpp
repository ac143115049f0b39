// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/report.hpp"

namespace espalier::cli {

using Labels = std::vector<std::pair<std::string, std::string>>;

// Series, grouped by name as Prometheus wants them.
class Gauges {
public:
    void add(std::string_view name, std::string_view help, Labels labels, std::uint64_t value);

    std::string as_text() const;
    Fields as_fields() const;

private:
    struct Gauge {
        std::string name;
        std::string help;
        std::vector<std::pair<Labels, std::uint64_t>> series = {};
    };
    std::vector<Gauge> gauges_;
};

}  // namespace espalier::cli
