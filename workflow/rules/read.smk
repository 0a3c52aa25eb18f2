rule read_part:
    input:
        lambda w: corpora.part_inputs(corpora.part(w.corpus, w.pair, w.part)),
    output:
        pairs=layout.part,
        record=layout.part_record,
    log:
        f"{layout.logs}/read/{{corpus}}/{{pair}}/{{part}}.log",
    wildcard_constraints:
        part="file-[^/]+",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=1, minutes=(10, 10)),
    params:
        reading=lambda w: as_json(corpora.reading(corpora.part(w.corpus, w.pair, w.part))),
        label=lambda w: corpora.part(w.corpus, w.pair, w.part).label,
        stamps=lambda w: stamps(corpora.part_inputs(corpora.part(w.corpus, w.pair, w.part))),
    shell:
        """
        python "$ISOMT_SCRIPTS/read_part.py" --files {input:q} --reading {params.reading:q} \
            --label {params.label:q} --output {output.pairs:q} --record {output.record:q} \
            &>{log:q}
        """


rule read_mtdata_part:
    input:
        receipt=lambda w: corpora.part_inputs(corpora.part(w.corpus, w.pair, w.part)),
        index=layout.mtdata_index,
    output:
        pairs=layout.part,
        record=layout.part_record,
    log:
        f"{layout.logs}/read/{{corpus}}/{{pair}}/{{part}}.log",
    wildcard_constraints:
        part="mtdata-[^/]+",
    conda:
        session.env("download")
    threads: 1
    resources:
        **request.cpu(memory_gb=4, minutes=240),
    params:
        dataset=lambda w: corpora.part(w.corpus, w.pair, w.part).source.mtdata,
        reading=lambda w: as_json(corpora.reading(corpora.part(w.corpus, w.pair, w.part))),
        cache=subpath(input.index, parent=True),
    shell:
        """
        python "$ISOMT_SCRIPTS/read_mtdata_part.py" --dataset {params.dataset:q} \
            --cache {params.cache:q} --receipt {input.receipt:q} --reading {params.reading:q} \
            --output {output.pairs:q} --record {output.record:q} &>{log:q}
        """


rule join_evaluation_set:
    input:
        lambda w: corpora.part_files(layout.part, w.corpus, w.pair, w.split),
    output:
        pairs=layout.evaluation_set,
        record=layout.evaluation_record,
    log:
        f"{layout.logs}/read/{{corpus}}/{{pair}}/{{split}}.log",
    localrule: True
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.local(),
    params:
        swap=lambda w: as_json(study.stored_pair(w.corpus, w.pair) != w.pair),
        languages=lambda w: as_json(corpora.languages(w.pair)),
        labels=lambda w: as_json(dict(w.items())),
        order=lambda w: corpora.part_order(w.corpus, w.pair, w.split),
    shell:
        """
        python "$ISOMT_SCRIPTS/join_evaluation_set.py" --parts {input:q} --swap {params.swap} \
            --languages {params.languages:q} --labels {params.labels:q} \
            --output {output.pairs:q} --record {output.record:q} &>{log:q}
        """
