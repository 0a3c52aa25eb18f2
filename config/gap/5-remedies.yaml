# Does closing the gap improve the translations?
experiments:
  ru-zh:
    variants:
      own-layer: {of: multi, recipe: {language_layers: [2]}}
      spread: {of: multi, recipe: {isotropy_weight: 1.0}}
