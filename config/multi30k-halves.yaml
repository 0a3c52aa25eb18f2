# Does it matter whether the pairs share their sources? Two more experiments of equal size:
#   isomt run --configfile config/multi30k.yaml config/multi30k-halves.yaml
experiments:
  disjoint:
    label: Multi30k in disjoint halves
    corpus: multi30k
    recipe: small
    disjoint: true
  multiparallel:
    label: One half of Multi30k
    corpus: multi30k
    recipe: small
    multiparallel: true
    size_of: disjoint
