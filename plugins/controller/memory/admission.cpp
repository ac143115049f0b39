// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/memory/admission.hpp"

namespace espalier::controller {

MemorySite read_memory_site() {
    return {};
}
Result<void> admit_memory(esp_submission*, const SiteState&, JobRecord&) {
    return {};
}
void start_memory(esp_job*, const SiteState&, JobRecord&) {}

}  // namespace espalier::controller
