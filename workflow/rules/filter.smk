# Appendix A. Steps 1 to 5 run on CPUs and step 6 on GPUs, each as one job a shard.


rule fit_identifier:
    input:
        texts=lambda w: fitted_identifier(w).texts,
    output:
        output=layout.identifier,
    log:
        f"{layout.logs}/filter/fit-identifier.{{filter}}.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=2, minutes=30),
    params:
        **call(
            "corpus.filtering.fit_identifier:fit_identifier",
            "corpus",
            version=1,
            fitting=lambda w: fitted_identifier(w).fitting,
            store=layout.store,
        ),
    shell:
        command()


rule fit_encoder:
    input:
        texts=lambda w: fitted_encoder(w).texts,
    output:
        output=directory(layout.encoder),
    log:
        f"{layout.logs}/filter/fit-encoder.{{filter}}.log",
    priority: 5
    conda:
        session.env("embed")
    threads: 1
    resources:
        **request.cpu(memory_gb=4, minutes=60),
    params:
        **call(
            "corpus.filtering.fit_encoder:fit_encoder",
            "embed",
            version=1,
            fitting=lambda w: fitted_encoder(w).fitting,
            store=layout.store,
        ),
    shell:
        command()


rule train_length_model:
    input:
        parts=lambda w: filtered(w).text.files,
    output:
        output=layout.length_model,
    log:
        f"{layout.logs}/filter/{{corpus}}/{{pair}}/length-model.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=4, minutes=(30, 3)),
    params:
        **call(
            "corpus.preparing.vocabulary:train_length_model",
            "corpus",
            version=1,
            size=lambda w: filtered(w).settings.length_vocabulary,
            store=layout.store,
        ),
    shell:
        command()


rule split_corpus:
    input:
        parts=lambda w: filtered(w).text.files,
    output:
        output=temp(directory(layout.raw_shards)),
    log:
        f"{layout.logs}/filter/{{corpus}}/{{pair}}/split.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=3, minutes=(10, 5)),
    params:
        **call(
            "corpus.filtering.shards:split_corpus",
            "corpus",
            version=1,
            labels=lambda w: [part.source.kind.label for part in filtered(w).text.parts],
            rules=lambda w: filtered(w).rules,
            shards=lambda w: filtered(w).shard_count,
        ),
    shell:
        command()


rule filter_shard:
    input:
        shards=layout.raw_shards,
        dev=lambda w: filtered(w).path(layout.evaluation_set, split="dev"),
        part_records=lambda w: filtered(w).text.records,
        length_model=lambda w: filtered(w).length_model or [],
        identifier=lambda w: filtered(w).identifier or [],
    output:
        output=temp(layout.shard),
        tally=temp(layout.shard_tally),
    log:
        f"{layout.logs}/filter/{{corpus}}/{{pair}}/filter-{{shard}}.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=(2, 1), minutes=(15, 60), shares=lambda w: filtered(w).shard_count),
    params:
        **call(
            "corpus.filtering.shards:filter_shard",
            "corpus",
            version=1,
            rerun_on=lambda w: filtered(w).code_of_steps,
            rules=lambda w: filtered(w).rules,
            unrecorded={"may_stop": lambda w: filtered(w).limits.get("max_rejected", 1) < 1},
        ),
    shell:
        command("wildcards.shard")


rule score_shard:
    input:
        shard=layout.shard,
        encoder=lambda w: filtered(w).encoder,
    output:
        output=layout.similarities,
    log:
        f"{layout.logs}/filter/{{corpus}}/{{pair}}/score-{{shard}}.log",
    conda:
        session.env("embed")
    threads: request.threads_beside_gpu(8)
    resources:
        **request.gpu(memory_gb=12, minutes=(30, 600), is_stored=session.similarities_are_stored),
    params:
        **call(
            "corpus.filtering.similarity:score_shard",
            "embed",
            version=1,
            languages=lambda w: study.languages_of(w.pair),
            store=layout.store,
            unrecorded={"min_similarity": lambda w: filtered(w).limits["min_similarity"]},
        ),
    shell:
        command("resources.device", "resources.precision", "threads")


rule merge_shards:
    input:
        shards=lambda w: filtered(w).shards(layout.shard),
        tallies=lambda w: filtered(w).shards(layout.shard_tally),
        similarities=lambda w: filtered(w).similarities,
        part_records=lambda w: filtered(w).text.records,
    output:
        output=layout.filtered,
        record=layout.filtered_record,
        steps=layout.filter_steps,
        rejected=layout.rejected,
    log:
        f"{layout.logs}/filter/{{corpus}}/{{pair}}/merge.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=4, minutes=(10, 8)),
    params:
        **call(
            "corpus.filtering.shards:merge_shards",
            "corpus",
            version=1,
            limits=lambda w: filtered(w).limits,
        ),
    shell:
        command("wildcards.corpus", "wildcards.pair")
