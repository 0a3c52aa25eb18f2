# Running a finished or imported model over an evaluation set.


rule check_import:
    input:
        files=lambda w: models.files(models[w.model]),
        evaluation=lambda w: data.evaluation_sets(models[w.model].pairs, w.dev, w.split),
    output:
        layout.plausibility,
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/plausibility.log",
    conda:
        lambda w: session.env(models.env(models[w.model]))
    threads: 1
    resources:
        **request.gpu(memory_gb=(6, 3), minutes=(30, 10)),
    params:
        card=lambda w: as_json(models.card(models[w.model])),
        directions=lambda w: as_json(models.directions(models[w.model])),
        max_loss=lambda w: study.imported[models[w.model].system].max_loss or [],
        labels=lambda w: as_json(models.labels(models[w.model], w.dev, w.split)),
        stamps=lambda w: stamps(models.files(models[w.model])),
    shell:
        """
        python "$ISOMT_SCRIPTS/check_import.py" --card {params.card:q} --files {input.files:q} \
            --directions {params.directions:q} --evaluation-sets {input.evaluation:q} \
            --max-loss {params.max_loss} --labels {params.labels:q} --device {resources.device} \
            --output {output:q} &>{log:q}
        """


rule translate:
    input:
        files=lambda w: models.files(models[w.model]),
        evaluation=lambda w: data.evaluation_sets([w.pair], w.dev, w.split),
        check=lambda w: models.check_before_use(models[w.model], w.dev, w.split),
    output:
        layout.translations,
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/translate.{{pair}}.log",
    conda:
        lambda w: session.env(models.env(models[w.model]))
    threads: 1
    resources:
        **request.gpu(memory_gb=(6, 3), minutes=(30, 30)),
    params:
        card=lambda w: as_json(models.card(models[w.model])),
        direction=lambda w: as_json(models.direction(models[w.model], w.pair)),
        beam=lambda w: study.experiments[models[w.model].experiment].beam,
        stamps=lambda w: stamps(models.files(models[w.model])),
    shell:
        """
        python "$ISOMT_SCRIPTS/translate.py" --card {params.card:q} --files {input.files:q} \
            --direction {params.direction:q} --evaluation-set {input.evaluation:q} \
            --beam {params.beam} --device {resources.device} --output {output:q} &>{log:q}
        """


rule score_translations:
    input:
        translations=lambda w: [fill(layout.translations, w, pair=p) for p in models[w.model].pairs],
        baselines=lambda w: models.baselines(models[w.model], w.dev, w.split),
        evaluation=lambda w: data.evaluation_sets(models[w.model].pairs, w.dev, w.split),
    output:
        scores=layout.quality,
        signatures=layout.signatures,
        samples=layout.samples,
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/quality.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(),
    params:
        tokenizers=lambda w: as_json(models.tokenizers(models[w.model])),
        labels=lambda w: as_json(models.labels(models[w.model], w.dev, w.split)),
    shell:
        """
        python "$ISOMT_SCRIPTS/score_translations.py" --tokenizers {params.tokenizers:q} \
            --translations {input.translations:q} --baselines {input.baselines:q} \
            --evaluation-sets {input.evaluation:q} --labels {params.labels:q} \
            --output {output.scores:q} --signatures {output.signatures:q} \
            --samples {output.samples:q} &>{log:q}
        """


rule dump_features:
    input:
        files=lambda w: models.files(models[w.model]),
        evaluation=lambda w: data.evaluation_sets(
            [w.direction.removesuffix(SECOND_TAG)], w.dev, w.split
        ),
        check=lambda w: models.check_before_use(models[w.model], w.dev, w.split),
    output:
        layout.features,
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/features.{{direction}}.log",
    conda:
        lambda w: session.env(models.env(models[w.model]))
    threads: 1
    resources:
        **request.gpu(memory_gb=(6, 3), minutes=(15, 10)),
    params:
        card=lambda w: as_json(models.card(models[w.model])),
        direction=lambda w: as_json(models.direction(models[w.model], w.direction)),
        stamps=lambda w: stamps(models.files(models[w.model])),
    shell:
        """
        python "$ISOMT_SCRIPTS/dump_features.py" --card {params.card:q} --files {input.files:q} \
            --direction {params.direction:q} --evaluation-set {input.evaluation:q} \
            --device {resources.device} --output {output:q} &>{log:q}
        """


rule dump_snapshots:
    input:
        files=lambda w: models.files(models[w.model]),
        record=layout.model_record,
        evaluation=lambda w: data.evaluation_sets(models[w.model].pairs, w.dev, w.split),
    output:
        directory(layout.snapshot_features),
    log:
        f"{layout.logs}/evaluate/{{model}}/{{dev}}.{{split}}/snapshots.log",
    conda:
        session.env("fairseq")
    threads: 1
    resources:
        **request.gpu(memory_gb=(6, 3), minutes=60),
    params:
        card=lambda w: as_json(models.card(models[w.model])),
        directions=lambda w: as_json(models.directions(models[w.model])),
    shell:
        """
        python "$ISOMT_SCRIPTS/dump_snapshots.py" --card {params.card:q} --files {input.files:q} \
            --record {input.record:q} --directions {params.directions:q} \
            --evaluation-sets {input.evaluation:q} --device {resources.device} \
            --output {output:q} &>{log:q}
        """
