# Does the gap need separate bitexts? Each pair trains on half of the captions, drawn anew by each seed.
experiments:
  disjoint:
    label: Multi30k in disjoint halves
    corpus: multi30k
    recipe: short
    groups: [de-cs]
    disjoint: true
  multiparallel:
    label: One half of Multi30k
    corpus: multi30k
    recipe: short
    groups: [de-cs]
    multiparallel: true
    size_of: disjoint
