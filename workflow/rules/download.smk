# Downloads stay off the queue, since compute nodes often have no network.


rule download_file:
    output:
        layout.download,
    log:
        f"{layout.download_logs}/{{download}}.log",
    localrule: True
    conda:
        session.env("download")
    threads: 1
    resources:
        **request.local(minutes=600),
    params:
        address=lambda w: corpora.downloads[w.download].at,
        sha256=lambda w: corpora.downloads[w.download].sha256 or [],
    shell:
        """
        python "$ISOMT_SCRIPTS/download_file.py" --address {params.address:q} \
            --sha256 {params.sha256:q} --output {output:q} &>{log:q}
        """


rule download_hub_model:
    output:
        directory(layout.hub_model),
    log:
        f"{layout.download_logs}/{{repository}}.log",
    localrule: True
    conda:
        session.env("download")
    threads: 1
    resources:
        **request.local(minutes=600),
    params:
        name=lambda w: corpora.hub_models[w.repository],
    shell:
        """
        python "$ISOMT_SCRIPTS/download_hub_model.py" --name {params.name:q} --output {output:q} \
            &>{log:q}
        """


rule index_mtdata:
    output:
        layout.mtdata_index,
    log:
        f"{layout.download_logs}/mtdata-index.log",
    localrule: True
    conda:
        session.env("download")
    threads: 1
    resources:
        **request.local(memory_gb=2),
    params:
        cache=subpath(output[0], parent=True),
    shell:
        """
        python "$ISOMT_SCRIPTS/index_mtdata.py" --cache {params.cache:q} --output {output:q} \
            &>{log:q}
        """


rule download_mtdata:
    input:
        index=layout.mtdata_index,
    output:
        layout.mtdata_receipt,
    log:
        f"{layout.download_logs}/{{dataset}}.log",
    localrule: True
    conda:
        session.env("download")
    threads: 1
    resources:
        **request.local(memory_gb=2, minutes=600),
    params:
        cache=subpath(input.index, parent=True),
    shell:
        """
        python "$ISOMT_SCRIPTS/download_mtdata.py" --dataset {wildcards.dataset:q} \
            --cache {params.cache:q} --output {output:q} &>{log:q}
        """
