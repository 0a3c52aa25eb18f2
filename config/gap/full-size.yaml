# The questions of docs/findings.md at the paper's size. Lay it over the paper's config:
#
#   isomt check config/config.yaml config/gap/full-size.yaml
#   snakemake --profile profiles/slurm --configfile config/config.yaml config/gap/full-size.yaml
#
# It shares results/paper/, and retrains none of the paper's models.
groups:
  de-uk: [en-de, en-uk]
  ru-zh-de: [en-ru, en-zh, en-de]
  ru-zh-de-uk: [en-ru, en-zh, en-de, en-uk]

# The paper's own tables, figures and experiments stay as they are.
tables:
  table1: {experiments: &papers [wmt-large, wmt-small, ted]}
figures:
  figure5: {experiments: *papers}

experiments:
  wmt-large: {groups: &groups [ru-zh, ru-de, ru-uk]}
  wmt-small: {groups: *groups}
  ted: {groups: *groups}

  questions:
    <<: &ted
      corpus: ted
      recipe: iwslt
      multiparallel: true
      seeds: &seeds [1, 2, 3, 4, 5, 6, 7, 8]
    groups: [ru-zh]
    controls: [multi_vocabulary, two_tags, cipher]
    trajectory: true
    sweep:
      recipe.tag: [decoder, both]
      recipe.options.encoder_embed_dim: [256, 1024]
    variants:
      own-layer: {of: multi, recipe: {language_layers: [6]}}
      spread: {of: multi, recipe: {isotropy_weight: 1.0}}
      decoder-only: {recipe: {arch: transformer_lm}}
    analyses: [tokens, intervention]
  second-group: {<<: *ted, groups: [de-uk], trajectory: true}
  targets: {<<: *ted, groups: [ru-uk, ru-zh-de, ru-zh-de-uk]}
  # The first question alone, at the paper's largest scale.
  large-gap:
    corpus: wmt22
    recipe: base
    seeds: *seeds
    groups: [ru-zh]
    controls: [multi_vocabulary]
    trajectory: true
