# Is it capacity? The decoder takes the encoder's width.
experiments:
  ru-zh:
    sweep: {recipe.options.encoder_embed_dim: [24, 48, 96]}
