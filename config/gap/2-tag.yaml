# Is it the tag?
experiments:
  ru-zh:
    sweep: {recipe.tag: [source, decoder, both]}
