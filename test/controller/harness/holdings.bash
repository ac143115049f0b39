# SPDX-License-Identifier: GPL-2.0-or-later
# What running jobs hold, from Slurm's own records.

# holdings [JOB]: prints "JOB PARTITION NODE MEMORY CPU..." for each node of each such job.
holdings() {
    scontrol -d show job "$@" | awk '
        function expand(list, into,    parts, ends, i, last, n, count) {
            gsub(/[^-,0-9]/, "", list)
            last = split(list, parts, ",")
            for (i = 1; i <= last; i++) {
                if (split(parts[i], ends, "-") == 1) ends[2] = ends[1]
                for (n = ends[1] + 0; n <= ends[2] + 0; n++) into[++count] = n
            }
            return count
        }
        function value(word) { return substr(word, index(word, "=") + 1) }
        $1 ~ /^JobId=/ { job = value($1) }
        $1 ~ /^JobState=/ { runs = $1 ~ /RUNNING|CONFIGURING/ }
        $1 ~ /^Partition=/ { partition = value($1) }
        runs && $1 ~ /^Nodes=/ && $2 ~ /^CPU_IDs=/ {
            cpus = ""
            for (i = expand($2, ids); i > 0; i--) cpus = " " ids[i] cpus
            for (i = expand($1, nodes); i > 0; i--) print job, partition, "n" nodes[i], value($3) cpus
        }'
}

# holds PARTITIONS DRAWING: how many CPUs the jobs of these partitions have between them.
holds() {
    equal "$(holdings | awk -v wanted=",$1," '
        index(wanted, "," $2 ",") { for (i = 5; i <= NF; i++) if (!seen[$3, $i]++) count[$3]++ }
        END { for (node in count) print node, count[node] }' | redraw)" "$2"
}

# has_memory JOB DRAWING: in MB.
has_memory() { equal "$(holdings "$1" | cut -d ' ' -f 3,4 | redraw)" "$2"; }

# cpus_of JOB: Slurm's numbers for the CPUs of a job on one node.
cpus_of() { holdings "$1" | cut -d ' ' -f 5-; }

# apart PARTITIONS: jobs run in these partitions, and no job of another has a CPU of theirs.
apart() {
    equal "$(holdings | awk -v wanted=",$1," '
        { inside = index(wanted, "," $2 ",") > 0; found += inside }
        { for (i = 5; i <= NF; i++) holder[$3 " CPU " $i, inside] = $1 }
        { for (i = 5; i <= NF; i++) if (($3 " CPU " $i, !inside) in holder) print $3 " CPU " $i " is shared" }
        END { if (!found) print "no job runs there" }')" ''
}
