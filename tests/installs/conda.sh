#!/usr/bin/env bash
# Build every environment in envs/ and run jobs in each. Needs conda, or micromamba to install it.
source "$(dirname "$0")/demo.sh"

if ! command -v conda >/dev/null; then
    quietly micromamba create --yes --prefix "$scratch/conda" --channel conda-forge conda
    export PATH="$PATH:$scratch/conda/bin"
fi
in_conda() {
    quietly "$bin/snakemake" --snakefile "$root/Snakefile" --cores all --directory work --sdm conda "$@"
}

in_conda
gives_the_demo work "--sdm conda"

cat >extras.yaml <<EOF
datasets: {demo: {clips: 24}}
experiments:
  - {name: reference, dataset: demo, solver: reference, set: {features.atoms: 32, features.bands: 24}}
  - {name: embeddings, dataset: demo, recipe: embeddings}
EOF
in_conda --configfile extras.yaml
test "$(ls work/.snakemake/conda/*.yaml | wc -l)" = "$(ls "$root"/envs/*.yaml | wc -l)"
echo "ok: every environment was built and ran its jobs"
