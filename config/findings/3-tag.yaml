# Is it the tag? It moves to the decoder, at the recipe's learning rate and at a quarter of that.
experiments:
  full:
    variants:
      decoder-tag: {of: multi, recipe: {tag: decoder}}
      slow:
        of: multi
        recipe: &slow {lr: 0.00075, max_epochs: 12, options: {force_anneal: 10}}
      slow-decoder-tag: {of: multi, recipe: {<<: *slow, tag: decoder}}
