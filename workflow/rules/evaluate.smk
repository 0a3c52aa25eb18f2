# Running a finished or imported model over an evaluation set.


rule check_import:
    input:
        files=lambda w: model(w).files,
        evaluation_sets=lambda w: evaluation(w).sets,
    output:
        output=layout.plausibility,
        prompts=layout.prompts,
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/plausibility.log",
    conda:
        lambda w: session.env(model(w).env)
    threads: 1
    resources:
        **request.gpu(memory_gb=(6, 3), minutes=(30, 10)),
    params:
        **arguments(
            card=lambda w: model(w).card,
            directions=lambda w: model(w).directions,
            max_loss=lambda w: model(w).description.max_loss,
            labels=lambda w: evaluation(w).labels,
            rerun_on=lambda w: layout.stamps(model(w).files),
        ),
    shell:
        call("translation.evaluation.plausibility:check_import", "resources.device")


rule translate:
    input:
        files=lambda w: model(w).files,
        evaluation_set=lambda w: evaluation(w).set_of(w.pair),
        after=lambda w: evaluation(w).check,
    output:
        output=layout.translations,
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/translate.{{pair}}.log",
    group:
        session.evaluation_group
    conda:
        lambda w: session.env(model(w).env)
    threads: 1
    resources:
        **request.gpu(memory_gb=(6, 3), minutes=(30, 30)),
    params:
        **arguments(
            card=lambda w: model(w).card,
            direction=lambda w: model(w).direction(w.pair),
            beam=lambda w: model(w).settings.beam,
            rerun_on=lambda w: layout.stamps(model(w).files),
        ),
    shell:
        call("translation.evaluation.inference:translate", "resources.device")


rule score_translations:
    input:
        translations=lambda w: evaluation(w).of_each_pair(layout.translations),
        baselines=lambda w: evaluation(w).of_other(model(w).baseline, layout.translations),
        looked_up=lambda w: evaluation(w).data_files(layout.looked_up),
        evaluation_sets=lambda w: list(evaluation(w).group_sets.values()),
        documents=lambda w: evaluation(w).documents,
        parts=lambda w: evaluation(w).parts,
    output:
        output=layout.quality,
        influence=layout.quality_influence,
        signatures=layout.signatures,
        samples=layout.samples,
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/quality.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(memory_gb=(1, 30)),
    params:
        **arguments(
            group=lambda w: list(evaluation(w).group_sets),
            tokenizers=lambda w: evaluation(w).tokenizers,
            labels=lambda w: evaluation(w).labels,
        ),
    shell:
        call("translation.evaluation.scoring:score_translations")


rule score_references:
    input:
        files=lambda w: model(w).files,
        record=lambda w: model(w).record if evaluation(w).follows_training else [],
        evaluation_sets=lambda w: evaluation(w).sets,
        after=lambda w: evaluation(w).check,
    output:
        output=layout.likelihood,
        of_snapshots=layout.snapshot_bits,
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/likelihood.log",
    group:
        session.evaluation_group
    conda:
        lambda w: session.env(model(w).env)
    threads: 1
    resources:
        **request.gpu(memory_gb=(6, 3), minutes=(30, 10)),
    params:
        **arguments(
            card=lambda w: model(w).card,
            directions=lambda w: model(w).directions,
            labels=lambda w: evaluation(w).labels,
            rerun_on=lambda w: layout.stamps(model(w).files),
        ),
    shell:
        call("translation.evaluation.likelihood:score_references", "resources.device")


rule dump_features:
    input:
        files=lambda w: model(w).files,
        evaluation_set=lambda w: evaluation(w).set_of(w.direction),
        after=lambda w: evaluation(w).check,
    output:
        output=layout.features,
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/features.{{direction}}.log",
    priority: 3  # before decoding, which is slow and which no figure of geometry needs
    group:
        session.evaluation_group
    conda:
        lambda w: session.env(model(w).env)
    threads: 1
    resources:
        **request.gpu(memory_gb=(6, 3), minutes=(15, 10)),
    params:
        **arguments(
            card=lambda w: model(w).card,
            direction=lambda w: model(w).direction(w.direction),
            rerun_on=lambda w: layout.stamps(model(w).files),
        ),
    shell:
        call("translation.evaluation.inference:dump_features", "resources.device")


rule dump_token_moments:
    input:
        files=lambda w: model(w).files,
        evaluation_sets=lambda w: evaluation(w).sets,
        after=lambda w: evaluation(w).check,
    output:
        output=directory(layout.token_moments),
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/token-moments.log",
    group:
        session.evaluation_group
    conda:
        lambda w: session.env(model(w).env)
    threads: 1
    resources:
        **request.gpu(memory_gb=(8, 3), minutes=(60, 10)),
    params:
        **arguments(
            card=lambda w: model(w).card,
            directions=lambda w: model(w).directions,
            rerun_on=lambda w: layout.stamps(model(w).files),
        ),
    shell:
        call("translation.evaluation.inference:dump_token_moments", "resources.device")


rule intervene:
    input:
        files=lambda w: model(w).files,
        evaluation_sets=lambda w: evaluation(w).sets,
        after=lambda w: evaluation(w).check,
    output:
        output=directory(layout.intervened),
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/intervene.log",
    group:
        session.evaluation_group
    conda:
        lambda w: session.env(model(w).env)
    threads: 1
    resources:
        **request.gpu(memory_gb=(6, 3), minutes=(120, 60)),
    params:
        **arguments(
            card=lambda w: model(w).card,
            directions=lambda w: model(w).directions,
            intervention=lambda w: evaluation(w).intervention,
            beam=lambda w: model(w).settings.beam,
            rerun_on=lambda w: layout.stamps(model(w).files),
        ),
    shell:
        call("translation.evaluation.intervention:intervene", "resources.device")


rule score_interventions:
    input:
        folder=layout.intervened,
        documents=lambda w: evaluation(w).documents,
        parts=lambda w: evaluation(w).parts,
        evaluation_sets=lambda w: evaluation(w).sets,
    output:
        output=layout.interventions,
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/interventions.log",
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.cpu(memory_gb=(2, 2), minutes=30),
    params:
        **arguments(
            tokenizers=lambda w: evaluation(w).tokenizers,
            labels=lambda w: evaluation(w).labels,
        ),
    shell:
        call("translation.evaluation.scoring:score_interventions")


rule dump_snapshots:
    input:
        files=lambda w: model(w).files,
        record=layout.model_record,
        evaluation_sets=lambda w: evaluation(w).sets,
    output:
        output=directory(layout.snapshot_features),
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/snapshots.log",
    group:
        session.evaluation_group
    conda:
        session.env("fairseq")
    threads: 1
    resources:
        **request.gpu(memory_gb=(6, 3), minutes=60),
    params:
        **arguments(
            card=lambda w: model(w).card,
            directions=lambda w: model(w).directions,
        ),
    shell:
        call("translation.evaluation.inference:dump_snapshots", "resources.device")
