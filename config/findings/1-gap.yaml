# The recipe and the first question of docs/findings/plan.md, which also says how to run these files.
name: findings
seeds: [2, 3, 4, 5, 6, 7]

recipes:
  short: &short
    options:
      encoder_layers: 3
      decoder_layers: 2
      encoder_embed_dim: 128
      encoder_ffn_embed_dim: 256
      encoder_attention_heads: 4
      decoder_attention_heads: 4
      encoder_normalize_before: true
      decoder_normalize_before: true
      # After the warm-up the rate stays, and it shrinks with each of the last three epochs.
      lr_scheduler: fixed
      force_anneal: 6
      lr_shrink: 0.4
    dropout: 0.1
    clip_norm: 1
    batch_tokens: 1000
    lr: 0.003
    warmup_updates: 400
    max_epochs: 8
    select_by: loss
    validation: {beam: 1}
    vocabulary: {type: bpe, bi: 3000, multi: 5000}
    snapshots: []
  short-with-chinese: # for 5-scripts.yaml, with room for the Chinese characters
    <<: *short
    vocabulary: {type: bpe, bi: {default: 3000, en-zh: 4200}, multi: 6200}

experiments:
  full: {recipe: short, groups: [de-cs], controls: [multi_vocabulary]}
