# Is it capacity? Three and four targets, beside the main models' one and two.
groups:
  ru-zh-de: [en-ru, en-zh, en-de]
  ru-zh-de-uk: [en-ru, en-zh, en-de, en-uk]

experiments:
  targets:
    groups: [ru-zh-de, ru-zh-de-uk]
    corpus: multiparallel
    recipe: tiny
    max_pairs: 2000
    beam: 1
