# Does the answer hold for two languages that no pilot used?
groups:
  de-uk: [en-de, en-uk]

experiments:
  de-uk:
    {groups: [de-uk], corpus: multiparallel, recipe: tiny, max_pairs: 2000, beam: 1, trajectory: true}
