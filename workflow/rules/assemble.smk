rule check_alphabets:
    """Needs only the raw text, and goes before the filters. Nothing waits for it."""
    input:
        after=lambda w: [path for text in dataset(w).raw_texts.values() for path in text.files],
    output:
        output=layout.alphabet_check,
    log:
        f"{layout.logs}/assemble/{{data}}/characters.log",
    priority: 30
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=2, minutes=(10, 3)),
    params:
        **call(
            "corpus.preparing.alphabets:check_alphabets",
            "corpus",
            version=1,
            texts=lambda w: {pair: text.files for pair, text in dataset(w).raw_texts.items()},
            languages=lambda w: {pair: study.languages_of(pair) for pair in dataset(w).pairs},
            vocabularies=lambda w: [small.wanted for small in dataset(w).small_vocabularies],
            most_pairs=lambda w: dataset(w).most_pairs,
            balance=lambda w: dataset(w).settings.balance,
        ),
    shell:
        command()


rule assemble_pair:
    input:
        corpora=lambda w: dataset(w).corpus_files(layout.filtered),
        corpus_records=lambda w: dataset(w).corpus_files(layout.filtered_record),
        scored_sets=lambda w: [text.evaluation_set for text in dataset(w).scored_texts],
        size_of=lambda w: dataset(w).size_record(w.pair) or [],
    output:
        output=layout.training_set,
        record=layout.training_record,
    log:
        f"{layout.logs}/assemble/{{data}}/{{pair}}.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=(1, 0.5), minutes=(10, 4)),
    params:
        **call(
            "corpus.preparing.assembly:assemble_pair",
            "corpus",
            version=1,
            sampling=lambda w: dataset(w).sampling(w.pair),
            labels=labels_of_data,
        ),
    shell:
        command()


rule audit_overlap:
    input:
        training_sets=lambda w: dataset(w).training_sets,
        evaluation_sets=lambda w: dataset(w).evaluation_sets(w.dev, w.split),
    output:
        output=layout.overlap,
    log:
        f"{layout.logs}/assemble/{{data}}/overlap.{{dev}}.{{split}}.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=1, minutes=(10, 3)),
    params:
        **call(
            "corpus.preparing.overlap:audit_overlap",
            "corpus",
            version=1,
            pairs=lambda w: dataset(w).pairs,
            labels=labels_of_data,
        ),
    shell:
        command()


rule look_up_translations:
    """The baseline that any model should beat: the nearest training sentence's translation."""
    input:
        training_sets=lambda w: dataset(w).training_sets,
        training_records=lambda w: dataset(w).training_records,
        evaluation_sets=lambda w: dataset(w).evaluation_sets(w.dev, w.split),
    output:
        output=layout.looked_up,
    log:
        f"{layout.logs}/assemble/{{data}}/lookup.{{dev}}.{{split}}.log",
    conda:
        session.env("report")
    threads: 1
    resources:
        **request.cpu(memory_gb=3, minutes=(20, 1)),
    params:
        **call(
            "corpus.preparing.lookup:look_up_translations",
            "report",
            pairs=lambda w: dataset(w).pairs,
        ),
    shell:
        command()


rule train_vocabulary:
    input:
        texts=lambda w: vocabulary(w).texts,
        start=lambda w: vocabulary(w).start or [],
    output:
        model=layout.sentencepiece,
        dictionary=layout.dictionary,
    log:
        f"{layout.logs}/assemble/{{data}}/vocabulary.{{vocabulary}}.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=4, minutes=(60, 3)),
    params:
        **call(
            "corpus.preparing.vocabulary:train_vocabulary",
            "corpus",
            version=1,
            vocabulary=lambda w: vocabulary(w).spec,
            store=layout.store,
            unrecorded={"setting": lambda w: vocabulary(w).named_in_faults},
        ),
    shell:
        command()


rule check_vocabulary:
    input:
        bi=lambda w: [bi.sentencepiece for bi in dataset(w).bi_vocabularies],
        multi=lambda w: next((multi.sentencepiece for multi in dataset(w).multi_vocabularies), []),
        evaluation_sets=lambda w: dataset(w).evaluation_sets(w.dev, w.split),
    output:
        output=layout.vocabulary_check,
    log:
        f"{layout.logs}/assemble/{{data}}/check.{{dev}}.{{split}}.log",
    priority: 10
    localrule: True
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.local(),
    params:
        **call(
            "corpus.preparing.vocabulary_check:check_vocabulary",
            "corpus",
            version=1,
            is_brief=True,
            pairs=lambda w: dataset(w).pairs,
            max_positions=lambda w: dataset(w).recipe.max_positions,
            labels=labels_of_data,
        ),
    shell:
        command()


rule binarise_pair:
    input:
        training_set=layout.training_set,
        dev_set=lambda w: dataset(w).dev_set(w.pair),
        even_with=lambda w: dataset(w).validation_peers,
        sentencepiece=layout.sentencepiece,
    output:
        output=directory(layout.binaries),
    log:
        f"{layout.logs}/assemble/{{data}}/{{vocabulary}}.{{tagging}}.{{pair}}.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=2, minutes=(10, 40)),
    params:
        **call(
            "corpus.preparing.binaries:binarise_pair",
            "corpus",
            version=1,
            tags=lambda w: target_tags(w.pair, w.tagging),
            max_validation=lambda w: dataset(w).recipe.validation.max_sentences,
        ),
    shell:
        command("wildcards.pair", "threads")


rule gather_text:
    input:
        training_set=layout.training_set,
        dev_set=lambda w: dataset(w).dev_set(w.pair),
        even_with=lambda w: dataset(w).validation_peers,
    output:
        output=directory(layout.plain_text),
    log:
        f"{layout.logs}/assemble/{{data}}/text.{{pair}}.log",
    conda:
        session.env("corpus")
    threads: 1
    resources:
        **request.cpu(memory_gb=1, minutes=(10, 3)),
    params:
        **call(
            "corpus.preparing.binaries:gather_text",
            "corpus",
            version=1,
            max_validation=lambda w: dataset(w).recipe.validation.max_sentences,
        ),
    shell:
        command("wildcards.pair")
