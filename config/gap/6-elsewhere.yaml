# Does it show in token states, under intervention, and in a decoder-only model?
experiments:
  ru-zh:
    analyses: [tokens, intervention]
    intervention: {layer: 1}
    variants:
      decoder-only: {recipe: {arch: transformer_lm}}
