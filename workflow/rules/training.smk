rule tune:
    """Choose C and its like on the non-bagged training clips of one fold or of each."""
    input:
        instances=lambda w: instances_of(plan[w.system], plan[w.system].data),
        folds=lambda w: folds_of(plan[w.system].data),
        labels=lambda w: labels_of(plan[w.system].data),
    output:
        chosen="results/store/chosen/{system}/share{share}/fold{fold}.json",
    log:
        **logs("chosen/{system}/share{share}/fold{fold}"),
    conda:
        lambda w: environment_file(plan[w.system].environment)
    threads: 1
    resources:
        mem_mb=lambda w: plan[w.system].mem_mb,
    params:
        settings=lambda w: as_json(plan[w.system].settings),
    shell:
        job(
            "tune",
            input="instances folds labels",
            params="settings",
            wildcards="share fold",
            output="chosen",
        )


rule train:
    """Draw, pool and train a range of bags for one bagging and q, in one fold or in each."""
    input:
        instances=lambda w: instances_of(plan[w.system], plan[w.system].data),
        folds=lambda w: folds_of(plan[w.system].data),
        labels=lambda w: labels_of(plan[w.system].data),
        chosen=lambda w: chosen_for(plan[w.system], w.share, w.fold),
    output:
        bags="results/store/bags/{system}/share{share}/{bagging}/q{q}/{replace}/repeat{repeat}/fold{fold}/{bags}.npz",
    log:
        **logs(
            "bags/{system}/share{share}/{bagging}/q{q}/{replace}/repeat{repeat}/fold{fold}/{bags}"
        ),
    conda:
        lambda w: environment_file(plan[w.system].environment)
    threads: 1
    resources:
        mem_mb=lambda w: plan[w.system].mem_mb,
    params:
        settings=lambda w: as_json(plan[w.system].settings),
        bagging=lambda w: as_json(vars(bagging_of(w, plan[w.system].variant.seed))),
        span=lambda w: w.bags.split("-"),
    shell:
        job(
            "train",
            input="instances folds labels chosen",
            params="settings bagging span",
            wildcards="share fold",
            output="bags",
        )


rule export:
    """Write the model that was trained on all of an experiment's clips."""
    input:
        awaited=lambda w: awaited(w.name),
        request=model_request,
        bags=lambda w: bags_of(planned(w).exported.wildcards),
        codebooks=lambda w: all_codebooks_of(planned(w).exported.system),
        labels=lambda w: labels_of(planned(w).exported.system.data),
        folds=lambda w: folds_of(planned(w).exported.system.data),
        characters=lambda w: characters_of(planned(w)),
    output:
        model="results/experiments/{name}/model.tagbag",
    log:
        **logs("published/export/{name}"),
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    shell:
        job("export", input="request bags codebooks labels folds characters", output="model")
