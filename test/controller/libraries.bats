#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The installed libraries, as another program uses them.

load harness

@test "a program builds on the installed headers by pkg-config, and runs" {
    export PKG_CONFIG_PATH=$ESPALIER_PREFIX/lib/pkgconfig
    read -ra flags < <(pkg-config --cflags --libs espalier-{topology,reserve,policy,enforce})
    (cd "$ESPALIER_PREFIX/include/espalier" && find . -name '*.hpp' -printf '#include <%P>\n') >all.hpp
    c++ -std=c++20 -include all.hpp -o client "$HARNESS/library_client.cpp" "${flags[@]}"
    contains "$(readelf -d client)" libespalier-{topology,reserve,policy,enforce}.so.0
    equal "$(LD_LIBRARY_PATH=$ESPALIER_PREFIX/lib ./client)" 'B 0 job_7'
}
