rule check_recipe:
    output:
        output=layout.recipe_check,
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
        **call(
            "translation.fairseq_models.training.recipe_check:check_recipe",
            "fairseq",
            version=1,
            training=lambda w: model_with_recipe(w).recipe.training(1, {}, temperature=1.0),
            unrecorded={"setting": lambda w: model_with_recipe(w).recipe_setting},
        ),
    shell:
        command()


rule train_model:
    """The weights live in the store, where Snakemake cannot delete them. The output points there."""
    input:
        binaries=lambda w: model(w).binaries,
        sentencepiece=lambda w: model(w).tokenizing.sentencepiece or [],
        start_files=lambda w: model(w).start_files,
        matched_to=lambda w: trained_first(model(w)) or [],
        after=lambda w: model(w).checks_before_training,
    output:
        output=layout.model_record,
    log:
        f"{layout.logs}/train/{{model}}/train.log",
    conda:
        lambda w: session.env(model(w).env)
    threads: lambda w: request.threads_of_training(session.training_processes(w))
    resources:
        **request.gpu(
            memory_gb=(6, 1.3),  # the mapped binaries, and an index of their rows
            minutes=session.training_minutes,
            processes=session.training_processes,
            is_stored=session.model_is_stored,
        ),
    params:
        **call(
            "translation.training.job:train_model",
            lambda w: model(w).env,
            version=1,
            training=lambda w: model(w).training,
            match=lambda w: model(w).match,
            lineage=lambda w: lineage(model(w)),
            store=layout.store,
            unrecorded={
                "last_pointer": lambda w: layout.store_pointer.format(model=w.model),
                "tensorboard": session.tensorboard_folder,
            },
        ),
    shell:
        command(
            "wildcards.model",
            "resources.device",
            "resources.processes",
            "resources.precision",
            "resources.save_seconds",
            "resources.pass_tokens",
        )


rule select_checkpoint:
    input:
        record=layout.model_record,
    output:
        checkpoint=layout.checkpoint,
        history=layout.history,
        pointer=layout.store_pointer,
    log:
        f"{layout.logs}/train/{{model}}/select.log",
    localrule: True
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.local(),
    params:
        **call(
            "translation.training.selection:select_checkpoint",
            "corpus",
            version=1,
            is_brief=True,
            criterion=lambda w: model(w).recipe.select_by,
            labels=lambda w: model(w).labels,
        ),
    shell:
        command()


rule describe_model:
    """Its card lets `isomt translate`, `isomt export` and `init_from` open the model's folder."""
    input:
        files=lambda w: model(w).files,
    output:
        output=layout.card,
    log:
        f"{layout.logs}/train/{{model}}/describe.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(),
    params:
        **call(
            "translation.stored_model:describe_model",
            "report",
            is_brief=True,
            card=lambda w: model(w).card,
            directions=lambda w: model(w).directions,
            beam=lambda w: model(w).settings.beam,
            shape=lambda w: shape_of(model(w).training),
        ),
    shell:
        command()
