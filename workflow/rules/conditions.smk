rule transfer_set:
    """Make another data set a test set: the tags that both have, on clips that are new."""
    input:
        listing=ancient(LISTING),
        trained_folds=lambda w: folds_of(plan[w.listing].trained_on),
        trained_labels=lambda w: labels_of(plan[w.listing].trained_on),
        trained_clips=lambda w: clips_of(plan[w.listing].trained_on),
        other_clips=lambda w: clips_of(plan[w.listing].data),
        other_folds=lambda w: folds_of(plan[w.listing].data),
        other_labels=lambda w: labels_of(plan[w.listing].data),
    output:
        folds="results/store/transfers/{listing}/folds.json",
        labels="results/store/transfers/{listing}/labels.npz",
    log:
        **logs("transfers/{listing}/transfer_set"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=500,
    shell:
        job(
            "transfer_set",
            input="listing trained_folds trained_labels trained_clips other_clips other_folds other_labels",
            output="folds labels",
        )


rule predict:
    """Apply the baseline's classifiers to degraded clips, or to another data set's."""
    input:
        unpack(to_fit_again),
        trained=baseline_of,
        folds=lambda w: folds_of(plan[w.system].data),
        labels=lambda w: labels_of(plan[w.system].data),
        test_instances=lambda w: instances_of(
            plan[w.system], plan[w.test].data, plan[w.test].degradation
        ),
        test_folds=lambda w: test_set(w)["folds"],
        test_labels=lambda w: test_set(w)["labels"],
    output:
        bags="results/store/predictions/{system}/{test}.npz",
    log:
        **logs("predictions/{system}/{test}"),
    conda:
        lambda w: environment_file(plan[w.system].environment)
    threads: 1
    resources:
        mem_mb=lambda w: plan[w.system].mem_mb,
    params:
        settings=lambda w: as_json(plan[w.system].settings),
    shell:
        job(
            "predict",
            input="trained instances folds labels chosen test_instances test_folds test_labels",
            params="settings",
            output="bags",
        )
