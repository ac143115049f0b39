# SPDX-License-Identifier: GPL-2.0-or-later
# The toolbox's image, with what it takes to boot a copy of it.
ARG TOOLBOX
FROM ${TOOLBOX}

COPY fetch-kernel /usr/local/sbin/fetch-kernel
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        qemu-system-x86 busybox-static cpio e2fsprogs kmod \
    && fetch-kernel \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*
