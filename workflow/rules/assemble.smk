rule assemble_pair:
    input:
        corpora=lambda w: data.corpus_files(layout.filtered, w.experiment, w.group),
        records=lambda w: data.corpus_files(layout.filtered_record, w.experiment, w.group),
        size_of=lambda w: data.size_record(w.experiment, w.group, w.pair),
    output:
        pairs=layout.training_set,
        record=layout.training_record,
    log:
        f"{layout.logs}/assemble/{{experiment}}/{{group}}/{{pair}}.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=(1, 0.5), minutes=(10, 3)),
    params:
        sampling=lambda w: as_json(data.sampling(w.experiment, w.group, w.pair)),
        labels=lambda w: as_json(dict(w.items())),
    shell:
        """
        python "$ISOMT_SCRIPTS/assemble_pair.py" --corpora {input.corpora:q} \
            --corpus-records {input.records:q} --size-of {input.size_of:q} \
            --sampling {params.sampling:q} --labels {params.labels:q} --output {output.pairs:q} \
            --record {output.record:q} &>{log:q}
        """


rule audit_overlap:
    input:
        training=lambda w: data.group_files(layout.training_set, w.experiment, w.group),
        evaluation=lambda w: data.evaluation_sets(study.groups[w.group], w.dev, w.split),
    output:
        layout.overlap,
    log:
        f"{layout.logs}/assemble/{{experiment}}/{{group}}/overlap.{{dev}}.{{split}}.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=1, minutes=(10, 3)),
    params:
        pairs=lambda w: as_json(study.groups[w.group]),
        labels=lambda w: as_json(dict(w.items())),
    shell:
        """
        python "$ISOMT_SCRIPTS/audit_overlap.py" --pairs {params.pairs:q} \
            --training-sets {input.training:q} --evaluation-sets {input.evaluation:q} \
            --labels {params.labels:q} --output {output:q} &>{log:q}
        """


rule train_vocabulary:
    input:
        lambda w: data.vocabulary_texts(w.experiment, w.group, w.vocabulary),
    output:
        model=layout.sentencepiece,
        dictionary=layout.dictionary,
    log:
        f"{layout.logs}/assemble/{{experiment}}/{{group}}/vocabulary.{{vocabulary}}.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=4, minutes=(60, 3)),
    params:
        vocabulary=lambda w: as_json(data.vocabulary(w.experiment, w.group, w.vocabulary)),
        setting=lambda w: data.size_setting(w.experiment, w.vocabulary),
        store=layout.store,
        order=lambda w: data.vocabulary_pairs(w.group, w.vocabulary),
    shell:
        """
        python "$ISOMT_SCRIPTS/train_vocabulary.py" --texts {input:q} \
            --vocabulary {params.vocabulary:q} --setting {params.setting:q} \
            --store {params.store:q} --model {output.model:q} --dictionary {output.dictionary:q} \
            &>{log:q}
        """


rule check_vocabulary:
    input:
        bi=lambda w: data.sentencepiece(w.experiment, w.group, data.bi_vocabularies(w.group)),
        multi=lambda w: data.sentencepiece(w.experiment, w.group, ["multi"]),
        evaluation=lambda w: data.evaluation_sets(study.groups[w.group], w.dev, w.split),
    output:
        layout.vocabulary_check,
    log:
        f"{layout.logs}/assemble/{{experiment}}/{{group}}/check.{{dev}}.{{split}}.log",
    priority: 10
    localrule: True
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.local(),
    params:
        pairs=lambda w: as_json(study.groups[w.group]),
        max_positions=lambda w: study.recipe_of(w.experiment).max_positions,
        labels=lambda w: as_json(dict(w.items())),
    shell:
        """
        python "$ISOMT_SCRIPTS/check_vocabulary.py" --pairs {params.pairs:q} --bi {input.bi:q} \
            --multi {input.multi:q} --evaluation-sets {input.evaluation:q} \
            --max-positions {params.max_positions} --labels {params.labels:q} \
            --output {output:q} &>{log:q}
        """


rule binarise_pair:
    input:
        training=layout.training_set,
        dev=lambda w: data.own_dev_sets(w.experiment, [w.pair]),
        even_with=lambda w: data.validation_peers(w.experiment, w.group),
        sentencepiece=layout.sentencepiece,
    output:
        directory(layout.binaries),
    log:
        f"{layout.logs}/assemble/{{experiment}}/{{group}}/{{vocabulary}}.{{tagging}}.{{pair}}.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=2, minutes=(10, 40)),
    params:
        tags=lambda w: as_json(target_tags(w.pair, w.tagging)),
        max_validation=lambda w: study.recipe_of(w.experiment).validation.max_sentences or [],
    shell:
        """
        python "$ISOMT_SCRIPTS/binarise_pair.py" --pair {wildcards.pair} \
            --training-set {input.training:q} --dev-set {input.dev:q} \
            --even-with {input.even_with:q} --sentencepiece {input.sentencepiece:q} \
            --tags {params.tags:q} --max-validation {params.max_validation} --threads {threads} \
            --output {output:q} &>{log:q}
        """
