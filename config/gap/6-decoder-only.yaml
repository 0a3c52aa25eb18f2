# Does it show in a decoder-only model?
experiments:
  ru-zh:
    variants:
      decoder-only: {recipe: {arch: transformer_lm}}
