# Extends the mini study: wmt-small's ru-zh again, with three seeds and every control.
#   snakemake --cores 2 --configfile config/mini.yaml config/mini-controls.yaml
experiments:
  controlled:
    corpus: bitext
    recipe: small
    size_of: ted
    groups: [ru-zh]
    seeds: [1, 2, 3]
    controls: [multi_vocabulary, tagged, equal_updates, equal_text, two_tags, untrained]
    trajectory: true

tables:
  table_controlled: {experiments: [controlled]}
