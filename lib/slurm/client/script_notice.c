// SPDX-License-Identifier: GPL-2.0-or-later
// The one call of memory_calls.h for which slurm.h has nothing. It sends slurmd what the controller
// sends for `scontrol notify`.

#include "config.h"

#include <errno.h>

#include "slurm/client/memory_calls.h"
#include "src/common/read_config.h"
#include "src/common/slurm_protocol_api.h"
#include "src/common/slurm_protocol_defs.h"

const char* esp_call_tell_script(uint32_t job, const char* node, const char* text) {
    job_notify_msg_t notice = {
        .message = (char*)text,
        .step_id = {.job_id = job, .step_id = NO_VAL, .step_het_comp = NO_VAL}};
    slurm_msg_t message;
    slurm_msg_t_init(&message);
    slurm_msg_set_r_uid(&message, SLURM_AUTH_UID_ANY);
    message.msg_type = REQUEST_JOB_NOTIFY;
    message.data = &notice;
    if (slurm_conf_get_addr(node, &message.address, message.flags) != SLURM_SUCCESS)
        return "slurm.conf has no address for the node";
    return slurm_send_only_node_msg(&message) == SLURM_SUCCESS ? NULL : slurm_strerror(errno);
}
