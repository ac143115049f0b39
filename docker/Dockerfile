# SPDX-License-Identifier: GPL-2.0-or-later
# Slurm and what Espalier needs to build and test. Debian 12 has Slurm 22.05, Debian 13 has 24.11.
ARG BASE=debian:bookworm
FROM ${BASE}

COPY config/install-deps /usr/local/sbin/install-deps
# The munge and ssh packages make keys; each cluster gets its own instead. Debian 12 has promtool
# only within the package prometheus.
RUN echo force-unsafe-io >/etc/dpkg/dpkg.cfg.d/no-sync \
    && install-deps \
    && apt-get install -y -qq --no-install-recommends mount tini ccache \
        parallel slurmdbd mariadb-server openssh-server libpam-slurm-adopt \
        openmpi-bin libopenmpi-dev mpich libmpich-dev libpmix-dev libpmi2-0 slurmrestd \
    && { apt-get install -y -qq --no-install-recommends promtool || \
        apt-get install -y -qq --no-install-recommends prometheus; } \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* /etc/munge/munge.key /etc/ssh/ssh_host_* \
    && useradd --create-home --uid 1000 --shell /bin/bash user

ENV PATH=/opt/espalier/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    LANG=C.UTF-8
# slurmstepd leaves its parent, so process 1 has to reap.
ENTRYPOINT ["tini", "-g", "--"]
