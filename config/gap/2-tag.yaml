# Is it the tag?
experiments:
  ru-zh:
    sweep: {recipe.tag: [decoder, both]}
    trajectory: true
