# SPDX-License-Identifier: GPL-2.0-or-later
"""What a site's pools promise. Nothing here asks Espalier who is a member of what."""

from collections import Counter

import records
from configuration import POOL_MEGABYTES
from jobs import Request


class Promises:
    """Which cores a pool has is Espalier's choice, so they are learnt first, on the idle cluster."""

    def __init__(self, site, cluster):
        self.site, self.cpus = site, {}  # by pool and node
        self.special = {name: records.numbers(fields.get("CPUSpecList", ""))
                        for name, fields in cluster.nodes().items()}
        for pool, nodes in site.pool_nodes.items():
            request = Request("one" if pool == "special" else "whole", len(nodes), len(nodes), exclusive=True,
                              named=nodes, debug=pool == "debug", account="free" * site.has_database)
            job = cluster.job(cluster.allocate(request.options()))
            for node, holding in job.holdings.items():
                assert len(holding.cpus) == site.nodes[node].threads, f"pool {pool} has {holding} of {node}"
                assert not holding.cpus & (self.special[node] | self.pool_cpus(node)), f"pool {pool} has {job}"
                self.cpus[pool, node] = holding.cpus
            cluster.cancel([job.id])
            cluster.settle([job.id])

    def pools_on(self, node):
        return [pool for pool, name in self.cpus if name == node]

    def pool_cpus(self, node):
        return frozenset().union(*(self.cpus[pool, node] for pool in self.pools_on(node)))

    def withheld(self):
        """By node: the CPUs and memory to specialise, for stock Slurm to have what other jobs have here."""
        return {node: (self.special[node] | self.pool_cpus(node), POOL_MEGABYTES * len(self.pools_on(node)))
                for node in self.site.nodes if self.pools_on(node)}

    def broken(self, jobs):
        """jobs: each request with its record."""
        memory = Counter()
        for request, job in jobs:
            pool = request.pool_in(job.partition)
            for node, holding in job.holdings.items():
                beyond = holding.cpus - self.cpus.get((pool, node), set()) if pool \
                    else holding.cpus & self.pool_cpus(node)
                if beyond:
                    yield f"job {job.id} ({request}), of pool {pool}, holds CPUs {sorted(beyond)} of {node}"
                memory[pool, node] += holding.megabytes
        for (pool, node), held in memory.items():
            pooled = POOL_MEGABYTES * len(self.pools_on(node))
            limit = POOL_MEGABYTES if pool else self.site.nodes[node].megabytes - pooled
            if self.site.counts_memory and pooled and held > limit:
                yield f"the jobs of pool {pool} hold {held} MB of {node}, where they have {limit}"

    def has_room(self, request, members):
        """Whether a member that asks for one CPU on each node must start beside those."""
        site, pool = self.site, request.pool_in(request.partition)
        free = set(site.pool_nodes[pool]) - set(site.reserved_nodes if site.reservation == "nodes" else ())
        for other_request, other in members:
            if other_request.pool_in(other.partition) == pool:
                free -= set(other.holdings)
        # Slurm offers only idle nodes to such a partition.
        return len(free) >= request.least_nodes and (request.partition, site.oversubscribe) != ("low", "EXCLUSIVE")
