// SPDX-License-Identifier: GPL-2.0-or-later
#include "controller/mpi/admission.hpp"

namespace espalier::controller {

MpiSite read_mpi_site() {
    return {};
}
Result<void> admit_mpi(esp_submission*, const SiteState&, JobRecord&) {
    return {};
}
void start_mpi(esp_job*, const SiteState&, JobRecord&) {}

}  // namespace espalier::controller
