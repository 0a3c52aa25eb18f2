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
        **arguments(
            address=lambda w: shown(plan.downloads.files[w.download].at),
            sha256=lambda w: plan.downloads.files[w.download].sha256,
            unrecorded={"local_copies": session.site.local_copies},
        ),
    shell:
        call("downloads.transfer:download_file")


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
        **arguments(
            name=lambda w: plan.downloads.hub_models[w.repository],
        ),
    shell:
        call("downloads.hub:download_hub_model")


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
        **arguments(),
    shell:
        call("downloads.mtdata_index:index_mtdata")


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
        **arguments(unrecorded={"local_copies": session.site.local_copies}),
    shell:
        call("downloads.mtdata:download_mtdata", "wildcards.dataset")
