# Does it show in token states, and under intervention?
experiments:
  ru-zh:
    analyses: [tokens, intervention]
    intervention: {layer: 1}
