# A table or figure reads only its own experiments' scores, never the study's metrics.tsv.

report_code = code_digest("report")


rule join_tables:
    input:
        pieces=lambda w: plan.results.joined[w.joined],
    output:
        output=report(layout.joined, category="Data", labels={"file": "{joined}"}),
    log:
        f"{layout.logs}/report/{{joined}}.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(),
    params:
        **arguments(rerun_on=report_code),
    shell:
        call("report.provenance:join_tables")


rule write_table:
    input:
        inputs=lambda w: plan.views.table_inputs(w.table),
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
        **arguments(
            view=lambda w: plan.views.tables[w.table],
            rerun_on=report_code,
        ),
    shell:
        call("report.writing:write_table")


rule draw_figure:
    input:
        inputs=lambda w: plan.views.figure_inputs(w.figure),
    output:
        png=report(f"{layout.figure}.png", category="Figures", labels={"figure": "{figure}"}),
        pdf=f"{layout.figure}.pdf",
        tsv=f"{layout.figure}.tsv",
    log:
        f"{layout.logs}/report/{{figure}}.figure.log",
    priority: 3
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(),
    params:
        **arguments(
            view=lambda w: plan.views.figures[w.figure],
            rerun_on=report_code,
        ),
    shell:
        call("report.writing:draw_figure")


rule draw_learning_curve:
    input:
        history=layout.history,
    output:
        output=layout.learning_curve,
    log:
        f"{layout.logs}/train/{{model}}/learning-curve.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(),
    params:
        **arguments(
            rerun_on=report_code,
        ),
    shell:
        call("report.writing:draw_learning_curve")


rule judge_claims:
    input:
        inputs=lambda w: plan.results.claim_inputs,
    output:
        output=report(layout.claims, category="Data", labels={"file": "claims"}),
        cells=layout.claim_cells,
    log:
        f"{layout.logs}/report/claims.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(memory_gb=2),
    params:
        **arguments(
            overview=lambda w: overview_of(plan),
            rerun_on=report_code,
        ),
    shell:
        call("report.claims_table:judge_claims")


rule compare_models:
    input:
        inputs=lambda w: plan.results.comparison_inputs,
    output:
        output=report(layout.comparisons, category="Data", labels={"file": "comparisons"}),
    log:
        f"{layout.logs}/report/comparisons.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(memory_gb=2),
    params:
        **arguments(
            view=lambda w: plan.views.all_comparisons,
            rerun_on=report_code,
        ),
    shell:
        call("report.contrasts:compare_models")


rule record_packages:
    output:
        output=layout.packages,
    log:
        f"{layout.logs}/report/packages.{{env}}.log",
    localrule: True
    conda:
        lambda w: session.env(w.env)
    threads: 1
    resources:
        **request.local(),
    params:
        **arguments(
            rerun_on=lambda w: session.env_digest(w.env),
        ),
    shell:
        call("report.provenance:record_packages")


rule record_provenance:
    input:
        parts=lambda w: [part.path(layout.part_record) for part in plan.parts],
        model_files=lambda w: plan.downloads.outside_models,
        models=lambda w: [model.record for model in plan.trained],
    output:
        output=layout.provenance,
    log:
        f"{layout.logs}/report/provenance.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(),
    params:
        **arguments(),
    shell:
        call("report.provenance:record_provenance")


rule write_report:
    """Makes its own tables from the scores, so that rebuilding one table leaves the page alone."""
    input:
        scores=lambda w: plan.results.table_inputs,
        images=lambda w: expand(f"{layout.figure}.png", figure=plan.views.figures),
        claims=layout.claims,
        cells=layout.claim_cells,
        samples=lambda w: plan.results.samples,
        audit=lambda w: plan.results.joined_files(("audit/", "provenance/")),
        packages=lambda w: expand(layout.packages, env=plan.envs),
        provenance=layout.provenance,
    output:
        output=report(layout.report, category="Report"),
    log:
        f"{layout.logs}/report/report.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(memory_gb=2),
    params:
        **arguments(
            overview=lambda w: overview_of(plan),
            tables=list(plan.views.tables.values()),
            figures=list(plan.views.figures.values()),
            unrecorded={
                "findings_of_jobs": layout.findings_of_jobs,
                "subjects": lambda w: plan.subjects,
            },
            rerun_on=report_code,
        ),
    shell:
        call("report.page:write_report")
