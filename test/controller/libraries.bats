#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The installed libraries, as another program uses them.

load harness

# What earlier releases have offered.
promised() { grep -v '^#' "$BATS_TEST_DIRNAME/libraries/$1.txt"; }

@test "every header that was ever installed is still there, and none is missing from that list" {
    equal "$(find "$ESPALIER_PREFIX/include/espalier" -type f -printf '%P\n' | sort)" "$(promised headers | sort)"
}

# bats test_tags=slow
@test "each installed header compiles alone" {
    read -ra flags < <(PKG_CONFIG_PATH=$ESPALIER_PREFIX/lib/pkgconfig pkg-config --cflags espalier-policy)
    for header in $(promised headers); do
        c++ -std=c++20 -fsyntax-only "${flags[@]}" -x c++ - <<<"#include <$header>"
    done
}

@test "what the installed headers declare is still exported, under the same soname" {
    for soname in $(promised symbols | cut -d ' ' -f 1 | sort -u); do
        contains "$(readelf -d "$ESPALIER_PREFIX/lib/$soname")" "Library soname: [$soname]"
        nm -DC --defined-only --just-symbols "$ESPALIER_PREFIX/lib/$soname" | sed "s/^/$soname /"
    done >exported
    equal "$(promised symbols | grep -vxFf exported)" ''
}

@test "a program builds on the installed headers by pkg-config, and runs" {
    export PKG_CONFIG_PATH=$ESPALIER_PREFIX/lib/pkgconfig
    read -ra flags < <(pkg-config --cflags --libs espalier-{topology,reserve,policy,enforce})
    (cd "$ESPALIER_PREFIX/include/espalier" && find . -name '*.hpp' -printf '#include <%P>\n') >all.hpp
    c++ -std=c++20 -include all.hpp -o client "$HARNESS/library_client.cpp" "${flags[@]}"
    contains "$(readelf -d client)" libespalier-{topology,policy}.so.2 libespalier-reserve.so.1 libespalier-enforce.so.0
    equal "$(LD_LIBRARY_PATH=$ESPALIER_PREFIX/lib ./client)" 'B 0 job_7'
}
