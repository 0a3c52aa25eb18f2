# The paper's whole grid of 27 models, small, on the bundled LibreOffice text: docs/findings.md.
name: mini
device: cpu

groups:
  ru-zh: [en-ru, en-zh]
  ru-de: [en-ru, en-de]
  ru-uk: [en-ru, en-uk]

recipes:
  large: &recipe
    arch: transformer
    options:
      encoder_layers: 2
      decoder_layers: 2
      encoder_embed_dim: 64
      encoder_ffn_embed_dim: 256
      encoder_attention_heads: 4
      decoder_attention_heads: 4
      encoder_normalize_before: true
      decoder_normalize_before: true
    dropout: 0
    clip_norm: 1
    batch_tokens: 800
    lr: 0.006
    warmup_updates: 200
    max_epochs: 4
    select_by: loss
    validation: {max_sentences: 200, beam: 1}
    vocabulary: {type: bpe, bi: 2000, multi: 4000, character_coverage: 0.998}
    snapshots: [50, 200, 800]
  small:
    <<: *recipe
    max_epochs: 7
    select_by: bleu

experiments:
  wmt-large: {corpus: bitext, recipe: large}
  wmt-small: {corpus: bitext, recipe: small, size_of: ted}
  ted:
    corpus: multiparallel
    recipe: small
    multiparallel: true
    max_pairs: 6000
    also_evaluate_on: [bitext]

tables:
  table1: {kind: sizes}
  table2: {experiments: [wmt-large, wmt-small]}
  table3: {experiments: [ted]}
  table4: {experiments: [ted], dev: bitext, metrics: [bleu, isoscore]}

figures:
  figure2: {kind: illustration}
  figure3: {kind: spectrum, experiments: [wmt-large], groups: [ru-zh]}
  figure4: {kind: gaps, experiments: [wmt-large, wmt-small]}
  figure5: {kind: separation}
  figure6: {kind: layers, experiments: [wmt-large]}
  figure7: {kind: separation, experiments: [ted], dev: bitext}

filters:
  small-models: # fitted on the spot, so nothing is downloaded. They are not the paper's models.
    length_vocabulary: 4000
    language_id:
      fit: &text
        languages: [en, ru, de, uk, zh]
        text: resources/corpora/multiparallel/train.{language}.xz
        max_sentences: 12000
    encoder:
      fit: {<<: *text, epochs: 2}

corpora:
  bitext: # in the part of WMT22: noisy, and each pair sampled on its own
    filter: small-models
    pairs:
      en-ru:
        train:
          - files:
              - resources/corpora/bitext/train.en-ru.en.xz
              - resources/corpora/bitext/train.en-ru.ru.xz
        dev:
          - files:
              - resources/corpora/bitext/dev.en-ru.en.xz
              - resources/corpora/bitext/dev.en-ru.ru.xz
      en-zh:
        train:
          - files:
              - resources/corpora/bitext/train.en-zh.en.xz
              - resources/corpora/bitext/train.en-zh.zh.xz
        dev:
          - files:
              - resources/corpora/bitext/dev.en-zh.en.xz
              - resources/corpora/bitext/dev.en-zh.zh.xz
      en-de:
        train:
          - files:
              - resources/corpora/bitext/train.en-de.en.xz
              - resources/corpora/bitext/train.en-de.de.xz
        dev:
          - files:
              - resources/corpora/bitext/dev.en-de.en.xz
              - resources/corpora/bitext/dev.en-de.de.xz
      en-uk:
        train:
          - files:
              - resources/corpora/bitext/train.en-uk.en.xz
              - resources/corpora/bitext/train.en-uk.uk.xz
        dev:
          - files:
              - resources/corpora/bitext/dev.en-uk.en.xz
              - resources/corpora/bitext/dev.en-uk.uk.xz
  multiparallel: # in the part of TED
    pairs:
      en-ru:
        train:
          - files:
              - resources/corpora/multiparallel/train.en.xz
              - resources/corpora/multiparallel/train.ru.xz
        dev:
          - files:
              - resources/corpora/multiparallel/dev.en.xz
              - resources/corpora/multiparallel/dev.ru.xz
      en-zh:
        train:
          - files:
              - resources/corpora/multiparallel/train.en.xz
              - resources/corpora/multiparallel/train.zh.xz
        dev:
          - files:
              - resources/corpora/multiparallel/dev.en.xz
              - resources/corpora/multiparallel/dev.zh.xz
      en-de:
        train:
          - files:
              - resources/corpora/multiparallel/train.en.xz
              - resources/corpora/multiparallel/train.de.xz
        dev:
          - files:
              - resources/corpora/multiparallel/dev.en.xz
              - resources/corpora/multiparallel/dev.de.xz
      en-uk:
        train:
          - files:
              - resources/corpora/multiparallel/train.en.xz
              - resources/corpora/multiparallel/train.uk.xz
        dev:
          - files:
              - resources/corpora/multiparallel/dev.en.xz
              - resources/corpora/multiparallel/dev.uk.xz
