# Is it the language, or its tokens? Russian shares its decoder with itself, a cipher and Ukrainian.
groups:
  ru-uk: [en-ru, en-uk]

experiments:
  ru-zh:
    controls: [two_tags, cipher]
  ru-uk: {groups: [ru-uk], corpus: multiparallel, recipe: tiny, max_pairs: 2000, beam: 1}
