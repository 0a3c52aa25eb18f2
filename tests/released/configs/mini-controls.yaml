# The mini study's `ted` experiment for ru-zh, with three seeds and every control: docs/findings.md.
name: mini-controls
device: cpu
seeds: [1, 2, 3]

groups:
  ru-zh: [en-ru, en-zh]

experiments:
  ted:
    corpus: multiparallel
    recipe: small
    multiparallel: true
    max_pairs: 6000
    controls: [multi_vocabulary, tagged, equal_updates, equal_text, two_tags, untrained]
    trajectory: true
    beam: 1 # untrained models never stop, which makes a wider search slow

recipes:
  small:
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
    max_epochs: 7
    select_by: bleu
    validation: {max_sentences: 200, beam: 1}
    vocabulary: {type: bpe, bi: 2000, multi: 4000, character_coverage: 0.998}
    snapshots: [50, 200, 800]

corpora:
  multiparallel:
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
