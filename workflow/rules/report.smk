# A table or figure reads only its own experiments' scores, never the study's metrics.tsv.

report_code = session.code_digest("report")


rule join_tables:
    input:
        lambda w: outputs.joined[w.joined],
    output:
        report(layout.joined, category="Data", labels={"file": "{joined}"}),
    log:
        f"{layout.logs}/report/{{joined}}.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(),
    shell:
        """
        python "$ISOMT_SCRIPTS/join_tables.py" --pieces {input:q} --output {output:q} &>{log:q}
        """


rule write_table:
    input:
        lambda w: outputs.inputs(outputs.tables[w.table]),
    output:
        tsv=report(f"{layout.table}.tsv", category="Tables", labels={"table": "{table}"}),
        markdown=f"{layout.table}.md",
        latex=f"{layout.table}.tex",
    log:
        f"{layout.logs}/report/{{table}}.table.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(),
    params:
        view=lambda w: as_json(outputs.tables[w.table]),
        code=report_code,
    shell:
        """
        python "$ISOMT_SCRIPTS/write_table.py" --view {params.view:q} --inputs {input:q} \
            --tsv {output.tsv:q} --markdown {output.markdown:q} --latex {output.latex:q} \
            &>{log:q}
        """


rule draw_figure:
    input:
        lambda w: outputs.inputs(outputs.figures[w.figure]),
    output:
        png=report(f"{layout.figure}.png", category="Figures", labels={"figure": "{figure}"}),
        pdf=f"{layout.figure}.pdf",
        tsv=f"{layout.figure}.tsv",
    log:
        f"{layout.logs}/report/{{figure}}.figure.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(),
    params:
        view=lambda w: as_json(outputs.figures[w.figure]),
        code=report_code,
    shell:
        """
        python "$ISOMT_SCRIPTS/draw_figure.py" --view {params.view:q} --inputs {input:q} \
            --png {output.png:q} --pdf {output.pdf:q} --tsv {output.tsv:q} &>{log:q}
        """


rule draw_learning_curve:
    input:
        layout.history,
    output:
        layout.learning_curve,
    log:
        f"{layout.logs}/train/{{model}}/learning-curve.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(),
    params:
        code=report_code,
    shell:
        """
        python "$ISOMT_SCRIPTS/draw_learning_curve.py" --history {input:q} --output {output:q} \
            &>{log:q}
        """


rule judge_claims:
    input:
        outputs.claim_inputs,
    output:
        report(layout.claims, category="Data", labels={"file": "claims"}),
    log:
        f"{layout.logs}/report/claims.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(memory_gb=2),
    params:
        overview=lambda w: as_json(outputs.overview),
        code=report_code,
    shell:
        """
        python "$ISOMT_SCRIPTS/judge_claims.py" --overview {params.overview:q} \
            --inputs {input:q} --output {output:q} &>{log:q}
        """


rule record_packages:
    output:
        layout.packages,
    log:
        f"{layout.logs}/report/packages.{{env}}.log",
    localrule: True
    conda:
        lambda w: session.env(w.env)
    threads: 1
    resources:
        **request.local(),
    params:
        env=lambda w: session.env_digest(w.env),
    shell:
        """
        python "$ISOMT_SCRIPTS/record_packages.py" --output {output:q} &>{log:q}
        """


rule record_provenance:
    input:
        parts=corpora.part_records,
        model_files=corpora.outside_models,
        models=[fill(layout.model_record, model=model.id) for model in models.trained],
    output:
        layout.provenance,
    log:
        f"{layout.logs}/report/provenance.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(),
    shell:
        """
        python "$ISOMT_SCRIPTS/record_provenance.py" --parts {input.parts:q} \
            --model-files {input.model_files:q} --models {input.models:q} --output {output:q} \
            &>{log:q}
        """


rule write_report:
    """Makes its own tables from the scores, so that rebuilding one table leaves the page alone."""
    input:
        scores=outputs.view_inputs,
        figures=[outputs.figure_files(name)[0] for name in outputs.figures],
        claims=layout.claims,
        samples=outputs.samples,
        audit=outputs.joined_files("audit/") + outputs.joined_files("provenance/"),
        packages=expand(layout.packages, env=plan.envs),
        provenance=layout.provenance,
    output:
        report(layout.report, category="Report"),
    log:
        f"{layout.logs}/report/report.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(memory_gb=2),
    params:
        overview=lambda w: as_json(outputs.overview),
        tables=lambda w: as_json(list(outputs.tables.values())),
        figures=lambda w: as_json(list(outputs.figures.values())),
        code=report_code,
    shell:
        """
        python "$ISOMT_SCRIPTS/write_report.py" --overview {params.overview:q} \
            --tables {params.tables:q} --figures {params.figures:q} --scores {input.scores:q} \
            --images {input.figures:q} --claims {input.claims:q} --samples {input.samples:q} \
            --audit {input.audit:q} --packages {input.packages:q} \
            --provenance {input.provenance:q} --output {output:q} &>{log:q}
        """
