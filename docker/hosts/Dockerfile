# SPDX-License-Identifier: GPL-2.0-or-later
# The toolbox's image, with the tools that job scripts use on the mini-cluster's hosts.
ARG TOOLBOX
FROM ${TOOLBOX}

RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        lmod pdsh clustershell rsync \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*
