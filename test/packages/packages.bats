#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What a site does with the source or a package, each in a bare Debian container. The tests run in this order.

setup_file() {
    export SHELF=$BATS_FILE_TMPDIR
    git clone --quiet --bare --no-local "$BATS_TEST_DIRNAME/../.." "$SHELF/espalier.git"
}

in_bare_container() { "$BATS_TEST_DIRNAME/bare" "$ESPALIER_TEST_SLURM" "$SHELF" "/src/test/packages/steps" "$@" 3>&-; }

@test "a clone builds, places a job and makes a .deb and an RPM" { in_bare_container from_clone; }

@test "the .deb pulls in its own Slurm, places a job, and can be removed" { in_bare_container from_deb; }

@test "the RPM names its own Slurm, places a job from /usr/lib64, and can be removed" { in_bare_container from_rpm; }
