rule measure_geometry:
    input:
        features=lambda w: [
            fill(layout.features, w, direction=name) for name in models[w.model].feature_names
        ],
        matched_sets=lambda w: models.matched_sets(models[w.model], w.dev, w.split),
    output:
        scores=layout.geometry,
        curves=layout.curves,
        influence=layout.influence,
    log:
        f"{layout.logs}/measure/{{model}}/{{dev}}.{{split}}/geometry.log",
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.cpu(memory_gb=(2, 5), minutes=(10, 60)),
    params:
        pairs=lambda w: as_json(models[w.model].pairs),
        labels=lambda w: as_json(models.labels(models[w.model], w.dev, w.split)),
        code=session.code_digest("geometry"),
    shell:
        """
        python "$ISOMT_SCRIPTS/measure_geometry.py" --pairs {params.pairs:q} \
            --features {input.features:q} --matched-sets {input.matched_sets:q} \
            --labels {params.labels:q} --output {output.scores:q} --curves {output.curves:q} \
            --influence {output.influence:q} &>{log:q}
        """


rule measure_trajectory:
    input:
        layout.snapshot_features,
    output:
        layout.trajectory,
    log:
        f"{layout.logs}/measure/{{model}}/{{dev}}.{{split}}/trajectory.log",
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.cpu(memory_gb=2, minutes=20),
    params:
        pairs=lambda w: as_json(models[w.model].pairs),
        labels=lambda w: as_json(models.labels(models[w.model], w.dev, w.split)),
        code=session.code_digest("geometry"),
    shell:
        """
        python "$ISOMT_SCRIPTS/measure_trajectory.py" --snapshots {input:q} \
            --pairs {params.pairs:q} --labels {params.labels:q} --output {output:q} &>{log:q}
        """
