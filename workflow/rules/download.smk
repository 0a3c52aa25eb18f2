# Downloads stay off the queue, since compute nodes often have no network.

from isomt.downloads.addresses import shown


rule download_file:
    output:
        output=layout.download,
    log:
        f"{layout.download_logs}/{{download}}.log",
    localrule: True
    conda:
        session.env("download")
    threads: 1
    resources:
        **request.local(minutes=600),
    params:
        **call(
            "downloads.transfer:download_file",
            "download",
            address=lambda w: shown(plan.downloads.files[w.download].at),
            sha256=lambda w: plan.downloads.files[w.download].sha256,
            unrecorded={"local_copies": session.site.local_copies},
        ),
    shell:
        command()


rule download_hub_model:
    output:
        output=directory(layout.hub_model),
    log:
        f"{layout.download_logs}/{{repository}}.log",
    localrule: True
    conda:
        session.env("download")
    threads: 1
    resources:
        **request.local(minutes=600),
    params:
        **call(
            "downloads.hub:download_hub_model",
            "download",
            name=lambda w: plan.downloads.hub_models[w.repository],
        ),
    shell:
        command()


rule index_mtdata:
    output:
        output=layout.mtdata_index,
    log:
        f"{layout.download_logs}/mtdata-index.log",
    localrule: True
    conda:
        session.env("download")
    threads: 1
    resources:
        **request.local(memory_gb=2),
    params:
        **call(
            "downloads.mtdata_index:index_mtdata",
            "download",
        ),
    shell:
        command()


rule download_mtdata:
    input:
        index=layout.mtdata_index,
    output:
        output=layout.mtdata_receipt,
    log:
        f"{layout.download_logs}/{{dataset}}.log",
    localrule: True
    conda:
        session.env("download")
    threads: 1
    resources:
        **request.local(memory_gb=2, minutes=600),
    params:
        **call(
            "downloads.mtdata:download_mtdata",
            "download",
            unrecorded={"local_copies": session.site.local_copies},
        ),
    shell:
        command("wildcards.dataset")
