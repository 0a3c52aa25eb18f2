# A table or figure reads only its own experiments' scores, never the study's metrics.tsv.


rule join_tables:
    input:
        pieces=lambda w: plan.targets.joined[w.joined],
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
        **call(
            "report.joining:join_tables",
            "report",
            is_brief=True,
        ),
    shell:
        command()


rule write_table:
    input:
        lambda w: files_of(plan.views.of_table(w.table)),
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
        **call(
            "report.writing:write_table",
            "report",
            is_brief=True,
            view=lambda w: plan.views.tables[w.table],
            readings=lambda w: plan.views.of_table(w.table),
        ),
    shell:
        command()


rule draw_figure:
    input:
        lambda w: files_of(plan.views.of_figure(w.figure)),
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
        **call(
            "report.writing:draw_figure",
            "report",
            is_brief=True,
            view=lambda w: plan.views.figures[w.figure],
            readings=lambda w: plan.views.of_figure(w.figure),
        ),
    shell:
        command()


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
        **call(
            "report.writing:draw_learning_curve",
            "report",
            is_brief=True,
        ),
    shell:
        command()


rule judge_claims:
    input:
        lambda w: files_of(plan.targets.claim_readings),
    output:
        output=report(layout.claims, category="Data", labels={"file": "claims"}),
        cells=layout.claim_cells,
        verdicts=layout.verdicts,
    log:
        f"{layout.logs}/report/claims.log",
    localrule: True
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.local(memory_gb=2),
    params:
        **call(
            "inference.claims_table:judge_claims",
            "report",
            is_brief=True,
            overview=lambda w: overview_of(plan),
            readings=lambda w: plan.targets.claim_readings,
        ),
    shell:
        command()


rule compare_models:
    input:
        lambda w: files_of(plan.targets.comparison_readings),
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
        **call(
            "inference.contrasts:compare_models",
            "report",
            is_brief=True,
            view=lambda w: plan.views.all_comparisons,
            readings=lambda w: plan.targets.comparison_readings,
        ),
    shell:
        command()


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
        **call(
            "report.provenance:record_packages",
            lambda w: w.env,
            is_brief=True,
            rerun_on=lambda w: session.env_digest(w.env),
        ),
    shell:
        command()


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
        **call(
            "report.provenance:record_provenance",
            "report",
            is_brief=True,
        ),
    shell:
        command()


rule write_report:
    """Makes its own tables from the scores, so that rebuilding one table leaves the page alone."""
    input:
        after=lambda w: files_of(*plan.targets.page_readings.values()),
        images=lambda w: expand(f"{layout.figure}.png", figure=plan.views.figures),
        pdfs=lambda w: expand(f"{layout.figure}.pdf", figure=plan.views.figures),
        figure_data=lambda w: expand(f"{layout.figure}.tsv", figure=plan.views.figures),
        verdicts=layout.verdicts,
        samples=lambda w: plan.targets.samples,
        audit=lambda w: plan.targets.joined_files(("audit/", "provenance/")),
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
        **call(
            "report.page.writing:write_report",
            "report",
            is_brief=True,
            overview=lambda w: overview_of(plan),
            readings=lambda w: plan.targets.page_readings,
            tables=list(plan.views.tables.values()),
            figures=list(plan.views.figures.values()),
            shows_text=plan.study.report.text,
            unrecorded={
                "findings_of_jobs": layout.findings_of_jobs,
                "subjects": lambda w: plan.subjects,
            },
        ),
    shell:
        command()
