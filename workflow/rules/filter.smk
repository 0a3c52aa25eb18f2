# Appendix A. Steps 1 to 5 run on CPUs and step 6 on GPUs, each as one job a shard.


rule fit_identifier:
    input:
        lambda w: corpora.fitting_texts(w.filter, "language_id"),
    output:
        layout.identifier,
    log:
        f"{layout.logs}/filter/fit-identifier.{{filter}}.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=2, minutes=30),
    params:
        fitting=lambda w: as_json(corpora.fitting(w.filter, "language_id")),
        store=layout.store,
        stamps=lambda w: stamps(corpora.fitting_texts(w.filter, "language_id")),
    shell:
        """
        python "$ISOMT_SCRIPTS/fit_identifier.py" --texts {input:q} --fitting {params.fitting:q} \
            --store {params.store:q} --output {output:q} &>{log:q}
        """


rule fit_encoder:
    input:
        lambda w: corpora.fitting_texts(w.filter, "encoder"),
    output:
        directory(layout.encoder),
    log:
        f"{layout.logs}/filter/fit-encoder.{{filter}}.log",
    priority: 5
    conda:
        session.env("embed")
    threads: 1
    resources:
        **request.cpu(memory_gb=4, minutes=60),
    params:
        fitting=lambda w: as_json(corpora.fitting(w.filter, "encoder")),
        store=layout.store,
        stamps=lambda w: stamps(corpora.fitting_texts(w.filter, "encoder")),
    shell:
        """
        python "$ISOMT_SCRIPTS/fit_encoder.py" --texts {input:q} --fitting {params.fitting:q} \
            --store {params.store:q} --output {output:q} &>{log:q}
        """


rule train_length_model:
    input:
        lambda w: corpora.part_files(layout.part, w.corpus, w.pair, "train"),
    output:
        layout.length_model,
    log:
        f"{layout.logs}/filter/{{corpus}}/{{pair}}/length-model.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=4, minutes=(30, 3)),
    params:
        size=lambda w: study.filter_of(w.corpus).length_vocabulary,
        store=layout.store,
        order=lambda w: corpora.part_order(w.corpus, w.pair, "train"),
    shell:
        """
        python "$ISOMT_SCRIPTS/train_length_model.py" --parts {input:q} --size {params.size} \
            --store {params.store:q} --output {output:q} &>{log:q}
        """


rule split_corpus:
    input:
        lambda w: corpora.part_files(layout.part, w.corpus, w.pair, "train"),
    output:
        temp(directory(layout.raw_shards)),
    log:
        f"{layout.logs}/filter/{{corpus}}/{{pair}}/split.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=3, minutes=(10, 5)),
    params:
        labels=lambda w: as_json([it.label for it in corpora.parts(w.corpus, w.pair, "train")]),
        rules=lambda w: as_json(corpora.filter_rules(w.corpus, w.pair)),
        shards=lambda w: study.corpora[w.corpus].shards,
        order=lambda w: corpora.part_order(w.corpus, w.pair, "train"),
    shell:
        """
        python "$ISOMT_SCRIPTS/split_corpus.py" --parts {input:q} --labels {params.labels:q} \
            --rules {params.rules:q} --shards {params.shards} --output {output:q} &>{log:q}
        """


rule filter_shard:
    input:
        shards=layout.raw_shards,
        dev=fill(layout.evaluation_set, corpus="{corpus}", pair="{pair}", split="dev"),
        records=lambda w: corpora.part_files(layout.part_record, w.corpus, w.pair, "train"),
        length_model=lambda w: corpora.length_model(w.corpus, w.pair),
        identifier=lambda w: corpora.identifier(w.corpus),
    output:
        shard=temp(layout.shard),
        tally=temp(layout.shard_tally),
    log:
        f"{layout.logs}/filter/{{corpus}}/{{pair}}/filter-{{shard}}.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=(2, 1), minutes=(15, 60), shares=corpora.shard_count),
    params:
        rules=lambda w: as_json(corpora.filter_rules(w.corpus, w.pair)),
        stamps=lambda w: stamps(corpora.identifier(w.corpus)),
    shell:
        """
        python "$ISOMT_SCRIPTS/filter_shard.py" --shards {input.shards:q} \
            --index {wildcards.shard} --rules {params.rules:q} --dev {input.dev:q} \
            --part-records {input.records:q} --length-model {input.length_model:q} \
            --identifier {input.identifier:q} --output {output.shard:q} --tally {output.tally:q} \
            &>{log:q}
        """


rule score_shard:
    input:
        shard=layout.shard,
        encoder=lambda w: corpora.encoder(w.corpus),
    output:
        layout.similarities,
    log:
        f"{layout.logs}/filter/{{corpus}}/{{pair}}/score-{{shard}}.log",
    conda:
        session.env("embed")
    threads: request.threads_beside_gpu(8)
    resources:
        **request.gpu(memory_gb=12, minutes=(30, 600), is_stored=session.similarities_are_stored),
    params:
        languages=lambda w: as_json(corpora.languages(w.pair)),
        store=layout.store,
        stamps=lambda w: stamps(corpora.encoder(w.corpus)),
    shell:
        """
        python "$ISOMT_SCRIPTS/score_shard.py" --shard {input.shard:q} \
            --encoder {input.encoder:q} --languages {params.languages:q} \
            --store {params.store:q} --device {resources.device} --threads {threads} \
            --output {output:q} &>{log:q}
        """


rule merge_shards:
    input:
        shards=lambda w: corpora.shards(layout.shard, w.corpus, w.pair),
        tallies=lambda w: corpora.shards(layout.shard_tally, w.corpus, w.pair),
        similarities=lambda w: corpora.similarities(w.corpus, w.pair),
        records=lambda w: corpora.part_files(layout.part_record, w.corpus, w.pair, "train"),
    output:
        pairs=layout.filtered,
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
        limits=lambda w: as_json(corpora.filter_limits(w.corpus)),
    shell:
        """
        python "$ISOMT_SCRIPTS/merge_shards.py" --corpus {wildcards.corpus} \
            --pair {wildcards.pair} --shards {input.shards:q} --tallies {input.tallies:q} \
            --similarities {input.similarities:q} --part-records {input.records:q} \
            --limits {params.limits:q} --output {output.pairs:q} --record {output.record:q} \
            --steps {output.steps:q} --rejected {output.rejected:q} &>{log:q}
        """
