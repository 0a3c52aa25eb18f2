# Does fine-tuning open a gap? This is a study of its own, which extends multi30k-fine-tuning.yaml.
name: findings-fine-tuning
seeds: [21, 22, 23, 24, 25, 26]

recipes:
  tuned: # until an epoch no longer lowers the validation loss
    max_epochs: 6
    patience: 1
    validation: {max_sentences: 200}
