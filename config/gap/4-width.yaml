# Is it capacity? Half and twice the main models' width. The decoder takes the encoder's.
experiments:
  ru-zh:
    sweep: {recipe.options.encoder_embed_dim: [24, 96]}
