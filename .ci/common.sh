# What the scripts here share. They source this file.

install_packages() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes)
    [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install --no-install-recommends "$@"
}

# Makes a folder of programs from conda-forge, unless it is there already.
conda_folder() {
    [ -d "$1/conda-meta" ] || micromamba create --quiet --yes --prefix "$PWD/$1" --channel conda-forge "${@:2}"
}
