from isomt.installation.code_digests import digest_of_declaration
from isomt.sources.mtdata import Mtdata


rule read_part:
    input:
        files=lambda w: part(w).inputs,
    output:
        output=layout.part,
        record=layout.part_record,
    log:
        f"{layout.logs}/read/{{corpus}}/{{pair}}/{{part}}.log",
    wildcard_constraints:
        part="file-[^/]+",
    priority: 30
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=1, minutes=(10, 10)),
    params:
        **call(
            "corpus.reading.parts:read_part",
            "corpus",
            version=1,
            rerun_on=lambda w: part(w).code_of_format,
            reading=lambda w: part(w).reading,
            label=lambda w: part(w).source.kind.label,
        ),
    shell:
        command()


rule read_mtdata_part:
    input:
        receipt=lambda w: part(w).receipt,
        index=layout.mtdata_index,
    output:
        output=layout.part,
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
        **call(
            "corpus.reading.parts:read_mtdata_part",
            "download",
            dataset=lambda w: part(w).mtdata_id,
            reading=lambda w: part(w).reading,
            version=1,
            rerun_on=digest_of_declaration(Mtdata),
        ),
    shell:
        command()


rule read_documents:
    """Apart from the text, so that giving ids later decodes and dumps nothing again."""
    input:
        part=layout.part,
        file=lambda w: part(w).documents_input,
    output:
        output=layout.documents,
    log:
        f"{layout.logs}/read/{{corpus}}/{{pair}}/{{part}}.documents.log",
    wildcard_constraints:
        part="file-[^/]+",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=1, minutes=(10, 10)),
    params:
        **call(
            "corpus.reading.documents:read_documents",
            "corpus",
            version=1,
            where=lambda w: part(w).document_ids,
            max_lines=lambda w: part(w).source.max_lines,
        ),
    shell:
        command()


rule read_mtdata_documents:
    input:
        part=layout.part,
        index=layout.mtdata_index,
        after=lambda w: part(w).receipt,
    output:
        output=layout.documents,
    log:
        f"{layout.logs}/read/{{corpus}}/{{pair}}/{{part}}.documents.log",
    wildcard_constraints:
        part="mtdata-[^/]+",
    conda:
        session.env("download")
    threads: 1
    resources:
        **request.cpu(memory_gb=4, minutes=30),
    params:
        **call(
            "corpus.reading.documents:read_mtdata_documents",
            "download",
            version=1,
            dataset=lambda w: part(w).mtdata_id,
            max_lines=lambda w: part(w).source.max_lines,
        ),
    shell:
        command()


rule join_evaluation_set:
    input:
        parts=lambda w: text(w).files,
    output:
        output=layout.evaluation_set,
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
        **call(
            "corpus.reading.evaluation_sets:join_evaluation_set",
            "corpus",
            version=1,
            is_brief=True,
            swap=lambda w: text(w).is_stored_reversed,
            languages=lambda w: text(w).languages,
            labels=wildcard_values,
        ),
    shell:
        command()


rule check_sides:
    """Needs only the start of each part, and goes before the filters. Training waits for it."""
    input:
        after=lambda w: [part.named.path for part in dataset(w).parts],
    output:
        output=layout.sides_check,
    log:
        f"{layout.logs}/read/sides/{{data}}.log",
    priority: 30
    localrule: True
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.local(),
    params:
        **call(
            "corpus.reading.swaps:check_sides",
            "corpus",
            version=1,
            is_brief=True,
            parts=lambda w: [part.named for part in dataset(w).parts if part.may_be_swapped],
        ),
    shell:
        command()
