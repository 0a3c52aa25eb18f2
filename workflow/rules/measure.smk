geometry_code = code_digest("geometry")


rule measure_geometry:
    input:
        features=lambda w: evaluation(w).of_each_pair(layout.features),
        second_tag=lambda w: evaluation(w).second_tag_features or [],
        matched_sets=lambda w: evaluation(w).matched_sets,
        evaluation_sets=lambda w: evaluation(w).sets,
        documents=lambda w: evaluation(w).documents,
        parts=lambda w: evaluation(w).parts,
    output:
        output=layout.geometry,
        curves=layout.curves,
        influence=layout.influence,
        units=layout.units,
    log:
        f"{layout.logs}/measure/{{model}}/{{dev}}.{{split}}/geometry.log",
    priority: 3
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.cpu(memory_gb=(2, 5), minutes=(10, 60)),
    params:
        **arguments(
            pairs=lambda w: model(w).pairs,
            labels=lambda w: evaluation(w).labels,
            rerun_on=geometry_code,
        ),
    shell:
        call("geometry.measurement:measure_geometry")


rule measure_tokens:
    input:
        moments=layout.token_moments,
    output:
        output=layout.tokens,
    log:
        f"{layout.logs}/measure/{{model}}/{{dev}}.{{split}}/tokens.log",
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.cpu(memory_gb=(2, 2), minutes=20),
    params:
        **arguments(
            pairs=lambda w: model(w).pairs,
            labels=lambda w: evaluation(w).labels,
            rerun_on=geometry_code,
        ),
    shell:
        call("geometry.measurement:measure_tokens")


rule measure_similarity:
    input:
        features=lambda w: evaluation(w).of_each_pair(layout.features),
        baselines=lambda w: evaluation(w).of_other(model(w).baseline, layout.features),
        next_seed=lambda w: evaluation(w).of_other(model(w).next_seed, layout.features),
        documents=lambda w: evaluation(w).documents,
        parts=lambda w: evaluation(w).parts,
    output:
        output=layout.similarity,
    log:
        f"{layout.logs}/measure/{{model}}/{{dev}}.{{split}}/similarity.log",
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.cpu(memory_gb=(2, 2), minutes=20),
    params:
        **arguments(
            pairs=lambda w: model(w).pairs,
            labels=lambda w: evaluation(w).labels,
            rerun_on=geometry_code,
        ),
    shell:
        call("geometry.similarity:measure_similarity")


rule measure_trajectory:
    input:
        snapshots=layout.snapshot_features,
        documents=lambda w: evaluation(w).documents,
        parts=lambda w: evaluation(w).parts,
    output:
        output=layout.trajectory,
    log:
        f"{layout.logs}/measure/{{model}}/{{dev}}.{{split}}/trajectory.log",
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.cpu(memory_gb=2, minutes=20),
    params:
        **arguments(
            pairs=lambda w: model(w).pairs,
            labels=lambda w: evaluation(w).labels,
            rerun_on=geometry_code,
        ),
    shell:
        call("geometry.curves:measure_trajectory")
