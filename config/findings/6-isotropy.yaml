# Does closing the gap change BLEU? A small term in the loss spreads the multilingual decoder's states.
experiments:
  full:
    variants:
      spread: {of: multi, recipe: {isotropy_weight: 0.1}}
