rule check_recipe:
    output:
        layout.recipe_check,
    log:
        f"{layout.logs}/train/recipe.{{recipe}}.log",
    priority: 20
    localrule: True
    conda:
        session.env("fairseq")
    threads: 1
    resources:
        **request.local(memory_gb=2),
    params:
        training=lambda w: as_json(training_of(study.recipes[w.recipe], 1, {})),
    shell:
        """
        python "$ISOMT_SCRIPTS/check_recipe.py" --name {wildcards.recipe} \
            --training {params.training:q} --output {output:q} &>{log:q}
        """


rule train_model:
    """The weights live in the store, where Snakemake cannot delete them. The output points there."""
    input:
        binaries=lambda w: models.binaries(models[w.model]),
        sentencepiece=lambda w: models.sentencepiece(models[w.model]),
        matched_to=lambda w: models.trained_first(models[w.model]),
        checks=lambda w: models.checks_before_training(models[w.model]),
    output:
        layout.model_record,
    log:
        f"{layout.logs}/train/{{model}}/train.log",
    conda:
        session.env("fairseq")
    threads: lambda w: request.threads_beside_gpu(2 * session.training_gpus(w))
    resources:
        **request.gpu(
            memory_gb=(6, 1.3),  # the mapped binaries, and an index of their rows
            minutes=session.training_minutes,
            gpus=session.training_gpus,
            is_stored=session.model_is_stored,
        ),
    params:
        training=lambda w: as_json(models.training(models[w.model])),
        match=lambda w: models.match(models[w.model]) or [],
        lineage=lambda w: as_json(models.lineage(models[w.model])),
        store=layout.store,
    shell:
        # With exec, a SIGTERM ends no shell before the trainer has saved.
        """
        exec python "$ISOMT_SCRIPTS/train_model.py" --name {wildcards.model:q} \
            --binaries {input.binaries:q} --sentencepiece {input.sentencepiece:q} \
            --training {params.training:q} --match {params.match} \
            --matched-to {input.matched_to:q} --lineage {params.lineage:q} \
            --store {params.store:q} --device {resources.device} \
            --processes {resources.processes} --precision {resources.precision} \
            --save-seconds {resources.save_seconds} --output {output:q} &>{log:q}
        """


rule select_checkpoint:
    input:
        layout.model_record,
    output:
        checkpoint=layout.checkpoint,
        history=layout.history,
    log:
        f"{layout.logs}/train/{{model}}/select.log",
    localrule: True
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.local(),
    params:
        criterion=lambda w: study.recipe_of(models[w.model].experiment).select_by,
        labels=lambda w: as_json(models[w.model].labels),
    shell:
        """
        python "$ISOMT_SCRIPTS/select_checkpoint.py" --record {input:q} \
            --criterion {params.criterion} --labels {params.labels:q} \
            --checkpoint {output.checkpoint:q} --history {output.history:q} &>{log:q}
        """
