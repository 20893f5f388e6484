#!/usr/bin/env bash
# Install from a wheel and from git, outside the checkout, and use each as a user would.
source "$(dirname "$0")/demo.sh"

quietly "$bin/pip" wheel --no-deps --wheel-dir dist "$root"
for kind in wheel git; do
    from=$([ $kind = wheel ] && echo dist/*.whl || echo "git+file://$root")
    "$bin/python" -m venv "$kind"
    quietly "$kind/bin/pip" install --constraint "$root/requirements.lock" "$from"
    chmod -R a-w "$kind"
    touch installed
    mkdir "$kind work"
    (
        cd "$kind work"
        # Root may write anywhere, unless it gives that right up.
        tagbag=("../$kind/bin/tagbag")
        [ "$(id -u)" != 0 ] || tagbag=(setpriv --bounding-set -dac_override "${tagbag[@]}")
        quietly "${tagbag[@]}" run
        gives_the_demo . "a read-only install from $kind"
        music=results/store/synthetic/demo
        quietly "${tagbag[@]}" train "$music/audio" "$music/tags.csv" -o my.tagbag --folds 2
        test "$("${tagbag[@]}" tag my.tagbag "$music/audio" --top 5 --format csv | wc -l)" = 601
        echo "ok: it trains and tags"
    )
    test -z "$(find "$kind" -newer installed)"
done

mkdir module
cat >module/Snakefile <<EOF
module tagbag:
    snakefile:
        "$root/workflow/Snakefile"
    config:
        config


use rule * from tagbag as tagbag_*
EOF
quietly "$bin/snakemake" --snakefile module/Snakefile --directory module --cores all \
    --configfile "$root/config/config.yaml"
gives_the_demo module "a Snakemake module"
