# Sourced by the scripts beside it: a scratch folder, and the demo's scores to compare with.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
bin="$root/.venv/bin"
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
make -s -C "$root" .venv/.core
cd "$scratch"

quietly() {
    "$@" >"$scratch/output.txt" 2>&1 || { tail -n 60 "$scratch/output.txt"; return 1; }
}

# gives_the_demo FOLDER WHAT
gives_the_demo() {
    cmp "$scratch/expected/results/scores.csv" "$1/results/scores.csv"
    test -s "$1/results/figures/figure2.pdf"
    test -s "$1/results/tables/table2.tex"
    echo "ok: $2 gives the demo's scores"
}

quietly "$bin/snakemake" --snakefile "$root/Snakefile" --cores all --directory expected
