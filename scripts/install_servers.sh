#!/usr/bin/env bash
# Install the servers and tools that the cluster, deployment, browser and benchmark tests use.
#   scripts/install_servers.sh DIR && IDIOMARY_TEST_SERVERS=DIR scripts/test
# Needs micromamba, and Debian or a relative. Only Chromium goes outside DIR, and only that needs root.
set -euo pipefail

if [[ $# -ne 1 ]]; then
    echo "usage: $0 DIR" >&2
    exit 2
fi
target=$(realpath -m "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

installed() {
    for program; do
        [[ -x $target/bin/$program ]] || return 1
    done
}

refresh_apt() {
    if [[ $EUID -eq 0 && ! -e $scratch/refreshed ]]; then
        apt-get update -qq
        touch "$scratch/refreshed"
    fi
}

if ! installed opensearch weed grpcurl buf etcd kube-apiserver kubectl kustomize rg gitea nginx; then
    [[ -d $target/conda-meta ]] && action=install || action=create
    micromamba "$action" --yes --quiet --prefix "$target" --override-channels --channel conda-forge \
        'opensearch=3' 'seaweedfs=4' grpcurl buf etcd kubernetes-server kubernetes-client kustomize ripgrep \
        gitea nginx
fi
mkdir -p "$target/libexec/opensearch/plugins"  # the package leaves it out, and the server needs it

if [[ ! -d $target/lib/oidc/node_modules/oidc-provider ]]; then
    command -v npm >/dev/null || installed npm ||
        micromamba install --yes --quiet --prefix "$target" --override-channels --channel conda-forge nodejs
    PATH=$PATH:$target/bin npm install --prefix "$target/lib/oidc" --silent --no-package-lock --no-audit --no-fund \
        --ignore-scripts oidc-provider@9.16.1
fi

# Unpacks some of Debian's packages into $scratch/unpacked.
unpack() {
    local packages
    packages=$(mktemp -d -p "$scratch")
    chmod 777 "$packages"  # apt downloads as a user of its own
    chmod 755 "$scratch"
    (cd "$packages" && apt-get download -qq "$@")
    for package in "$packages"/*.deb; do
        dpkg --extract "$package" "$scratch/unpacked"
    done
}

# conda-forge's Prometheus lacks promtool. Debian's is unpacked, since installing it would start it.
if ! installed prometheus promtool; then
    refresh_apt
    unpack prometheus $(apt-cache pkgnames promtool)  # apart since Debian 13
    install "$scratch"/unpacked/usr/bin/{prometheus,promtool} "$target/bin"
fi

if ! installed csearch cindex; then
    refresh_apt
    unpack codesearch
    install "$scratch"/unpacked/usr/bin/{csearch,cindex} "$target/bin"
fi

if ! command -v chromium >/dev/null; then
    if [[ $EUID -eq 0 ]]; then
        refresh_apt
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 \
            chromium fonts-dejavu-core >/dev/null
    else
        echo "The browser tests also need: sudo apt-get install chromium" >&2
    fi
fi
echo "Installed. Set IDIOMARY_TEST_SERVERS=$target"
