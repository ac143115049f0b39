# SPDX-License-Identifier: GPL-2.0-or-later
# The image for each Slurm version: a Debian base, and docker/Dockerfile on top of it.
# shellcheck disable=SC2154 # The files in this folder share their variables.

bootstrap_packages=(mmdebstrap debian-archive-keyring)

have_image() { "${engine[@]}" image inspect "$1" >/dev/null 2>&1; }

host_is_debian() { grep -qsx 'ID=debian' /etc/os-release; }

listed_debian_mirror() {
    # shellcheck disable=SC2016 # These are apt's placeholders.
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

debian_mirror() {
    local mirror
    [[ -n $(listed_debian_mirror) ]] || update_package_lists
    mirror=$(listed_debian_mirror)
    # Cloud images name a file of mirrors, which the container will not have.
    if [[ $mirror == mirror+file:* ]]; then
        mirror=${mirror#mirror+file:}
        mirror=$(awk '/^[a-z]/ {print $1; exit}' "${mirror%/}")
    fi
    [[ -n $mirror ]] || fail "apt knows no Debian mirror; check that 'apt-get update' works"
    echo "$mirror"
}

# How the host reaches its mirror, less the settings that name files on the host.
apt_settings() {
    apt-config dump --no-empty Acquire |
        grep -iE '^Acquire::(https?::|ftp::|Check-|Retries|ForceIPv)' | grep -v ' "/' || true
}

# bootstrap SUITE IMAGE MIRROR
bootstrap() {
    local setting options=(--variant=apt --format=tar)
    while read -r setting; do options+=(--aptopt="$setting"); done < <(apt_settings)
    [[ $3 != https:* ]] || options+=(--include=ca-certificates)
    # Through a file: from a pipe, the engine would import the half that came before a failure.
    local archive=$checkout/.cache/$1.tar status=0
    as_root mmdebstrap "${options[@]}" "$1" "$archive" "deb $3 $1 main" &&
        "${engine[@]}" import "$archive" "$2" || status=$?
    rm -f "$archive"
    return "$status"
}

# require_base SUITE: sets base.
require_base() {
    local mirror
    if host_is_debian; then base=localhost/espalier-base:$1; else base=debian:$1; fi
    if have_image "$base"; then return; fi
    if host_is_debian; then
        install_packages "${bootstrap_packages[@]}"
        mirror=$(debian_mirror)
        say "bootstrapping Debian $1 from this host's package sources (once)"
        quietly "bootstrap Debian $1" bootstrap "$1" "$base" "$mirror"
    else
        say "pulling $base (once)"
        quietly "pull $base" "${engine[@]}" pull "$base"
    fi
}

# require_image VERSION: sets image, whose tag changes with the files that it is made from.
require_image() {
    local digest
    digest=$(cat "$checkout/docker/Dockerfile" "$checkout/config/install-deps" | sha256sum)
    image=localhost/espalier-slurm-$1:${digest:0:12}
    if have_image "$image"; then return; fi
    mkdir -p "$checkout/.cache"
    {
        flock 9
        have_image "$image" || build_image "$1" 9>&-
    } 9>"$checkout/.cache/image-$1.lock"
}

# require_hosts_image VERSION: sets image, which is the toolbox's, to that of the mini-cluster's hosts.
require_hosts_image() {
    local toolbox=$image digest
    digest=$(cat "$checkout/docker/hosts/Dockerfile" - <<<"$toolbox" | sha256sum)
    image=localhost/espalier-hosts-$1:${digest:0:12}
    if have_image "$image"; then return; fi
    {
        flock 9
        have_image "$image" || {
            say "installing the tools of job scripts in an image (once)"
            quietly "build the hosts' image" build_with_engine --build-arg "TOOLBOX=$toolbox" "$checkout/docker/hosts"
        } 9>&-
    } 9>"$checkout/.cache/image-$1.lock"
}

# build_with_engine ARGUMENT...: builds $image, with the host's network and proxy.
build_with_engine() {
    local variable options=(--network=host --force-rm "${ulimits[@]}" "${cgroup_flags[@]}")
    [[ $engine_name != podman ]] || options+=(--pull-never --layers=false)
    for variable in http_proxy https_proxy no_proxy; do
        [[ -z ${!variable-} ]] || options+=(--build-arg "$variable=${!variable}")
    done
    "${engine[@]}" build "${options[@]}" --tag "$image" "$@"
}

build_image() {
    local base
    require_base "${debian_suite[$1]}"
    say "installing Slurm $1 and the build tools in an image (once)"
    quietly "build the image for Slurm $1" build_with_engine \
        --build-arg "BASE=$base" --file "$checkout/docker/Dockerfile" "$checkout"
}
