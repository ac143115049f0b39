# SPDX-License-Identifier: GPL-2.0-or-later
# Runs the same jobs under stock Slurm and under Espalier, and shows both outcomes side by side.

# The cores that other jobs hold, and srun's options: cases in which stock Slurm scatters a job.
demo_jobs=(
    'n2=4|-n24'
    'n4=4 n8=8|-N4 --exclusive'
    'n3=3 n4=4 n5=7 n8=8|-n16'
)

compare_flavours() {
    local flavour job options
    local -A drawings
    for flavour in stock espalier; do
        say "running the jobs on Slurm $1 ($flavour)"
        start_cluster "$1" "$flavour"
        for job in "${demo_jobs[@]}"; do
            read -ra options <<<"${job#*|}"
            drawings[$flavour$job]=$(run_on controller user /src/docker/inside/demo-job.py \
                "${job%|*}" "${options[@]}" </dev/null)
        done
        close_sandbox
    done
    printf '\n%s\n' "Each mark is a core: # the job's, x another job's, . free."
    for job in "${demo_jobs[@]}"; do
        printf '\n$ srun %s\n' "${job#*|}"
        side_by_side "stock Slurm $1"$'\n'"${drawings[stock$job]}" "Espalier"$'\n'"${drawings[espalier$job]}"
    done
}

side_by_side() {
    local left right
    while IFS= read -r left <&3 && IFS= read -r right <&4; do
        printf '  %-39s %s\n' "$left" "$right"
    done 3<<<"$1" 4<<<"$2" | sed 's/ *$//'
}
