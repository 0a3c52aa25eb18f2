# Fine-tunes a pretrained model on one target and on two. Name it after config/multi30k.yaml.
# docs/training-on.md has the time and the scores.
name: multi30k-fine-tuning

recipes:
  tuned:
    # For a decoder-only model, try HuggingFaceTB/SmolLM2-135M-Instruct with `lora: {rank: 16}`.
    init_from: {huggingface: google/flan-t5-small}
    lr: 0.001
    warmup_updates: 10
    clip_norm: 1
    batch_tokens: 1000
    max_epochs: 1
    select_by: loss
    validation: {max_sentences: 50, beam: 1}
    snapshots: []

experiments:
  full:
    label: Multi30k, fine-tuned
    recipe: tuned
    groups: [de-fr] # T5's tokenizer lacks Czech letters
    max_pairs: 2000
    beam: 1
