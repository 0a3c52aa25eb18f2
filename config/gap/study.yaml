# Why is there a decoder gap? The main models of docs/findings.md. Lay one question over this:
#
#   snakemake --cores 2 --configfile config/gap/study.yaml config/gap/1-gap.yaml
#
# All share results/gap/, so no model is trained twice.
name: gap
device: cpu
seeds: [1, 2, 3, 4, 5, 6, 7, 8]

groups:
  ru-zh: [en-ru, en-zh]

experiments:
  ru-zh: {groups: [ru-zh], corpus: multiparallel, recipe: tiny, max_pairs: 2000, beam: 1}

recipes:
  tiny:
    arch: transformer
    options:
      encoder_layers: 2
      decoder_layers: 2
      encoder_embed_dim: 48
      encoder_ffn_embed_dim: 128
      encoder_attention_heads: 4
      decoder_attention_heads: 4
      encoder_normalize_before: true
      decoder_normalize_before: true
    dropout: 0
    clip_norm: 1
    batch_tokens: 800
    lr: 0.008
    warmup_updates: 100
    max_epochs: 9
    select_by: loss
    validation: {max_sentences: 150, beam: 1}
    vocabulary: {type: bpe, bi: 1500, multi: 3000, character_coverage: 0.998}
    snapshots: [200, 300, 400, 500, 600, 750, 1100]

corpora:
  multiparallel:
    label: LibreOffice help
    each_pair:
      train:
        - files:
            - resources/corpora/multiparallel/train.{source}.xz
            - resources/corpora/multiparallel/train.{target}.xz
      dev:
        - files:
            - resources/corpora/multiparallel/dev.{source}.xz
            - resources/corpora/multiparallel/dev.{target}.xz
