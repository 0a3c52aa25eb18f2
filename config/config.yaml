# The study of Verma, Murray and Duh (2024) at full scale: 27 models. Reference: docs/config.md.
name: paper
device: cuda
seeds: [1]
comparable_with_paper: true

groups:
  ru-zh: [en-ru, en-zh]
  ru-de: [en-ru, en-de]
  ru-uk: [en-ru, en-uk]

recipes:
  base:
    arch: transformer
    dropout: 0.1
    batch_tokens: 4000
    update_tokens: 32000
    max_updates: 240000
    validation: {every_updates: 5000}
    select_by: loss
    vocabulary: {bi: 16000, multi: 32000}
  iwslt:
    arch: transformer_iwslt_de_en
    dropout: 0.3
    weight_decay: 1e-4
    batch_tokens: 4096
    max_epochs: 80
    select_by: bleu
    vocabulary: {bi: 16000, multi: 32000}

experiments:
  wmt-large: {label: WMT-large, corpus: wmt22, recipe: base, even_validation: [ru-uk]}
  wmt-small: {label: WMT-small, corpus: wmt22, recipe: iwslt, size_of: ted, even_validation: [ru-uk]}
  ted: {label: TED, corpus: ted, recipe: iwslt, multiparallel: true, also_evaluate_on: [wmt22]}

tables:
  table1: {kind: sizes}
  table2: {experiments: [wmt-large, wmt-small]}
  table3: {experiments: [ted]}
  table4: {experiments: [ted], dev: wmt22, metrics: [bleu, isoscore]}

figures:
  figure2: {kind: illustration}
  figure3: {kind: spectrum, experiments: [wmt-large], groups: [ru-zh]}
  figure4: {kind: gaps, experiments: [wmt-large, wmt-small]}
  figure5: {kind: separation}
  figure6: {kind: layers, experiments: [wmt-large]}
  figure7: {kind: separation, experiments: [ted], dev: wmt22}

corpora:
  ted:
    label: Multitarget TED
    each_pair: {train: [{ted: train}], dev: [{ted: dev}]}

  # To leave out a part whose address is dead, add `enabled: false` to it.
  wmt22:
    label: WMT22
    filter: appendix-a
    shards: 64
    pairs:
      en-ru:
        dev:
          - {mtdata: Statmt-newstest_enru-2020-eng-rus}
          - {mtdata: Statmt-newstest_ruen-2020-rus-eng}
        train:
          - {mtdata: ParaCrawl-paracrawl-1_bonus-eng-rus}
          - {mtdata: Statmt-commoncrawl_wmt13-1-rus-eng}
          - {mtdata: Statmt-news_commentary-16-eng-rus}
          - {mtdata: Statmt-yandex-wmt22-eng-rus} # an unpinned branch; it may be gone
          - {mtdata: Statmt-wikititles-3-rus-eng}
          - {mtdata: OPUS-unpc-v1.0-eng-rus}
          - {mtdata: Facebook-wikimatrix-1-eng-rus}
          - {mtdata: Statmt-backtrans_ruen-wmt20-rus-eng} # synthetic
          - {mtdata: Statmt-backtrans_enru-wmt20-eng-rus} # synthetic
          - {mtdata: Tilde-airbaltic-1-eng-rus}
          - {mtdata: Tilde-czechtourism-1-eng-rus}
          - {mtdata: Tilde-worldbank-1-eng-rus}
      en-zh:
        dev:
          - {mtdata: Statmt-newstest_enzh-2020-eng-zho}
          - {mtdata: Statmt-newstest_zhen-2020-zho-eng}
        train:
          - {mtdata: ParaCrawl-paracrawl-1_bonus-eng-zho}
          - {mtdata: Statmt-news_commentary-16-eng-zho}
          - {mtdata: Statmt-wikititles-3-zho-eng}
          - {mtdata: OPUS-unpc-v1.0-eng-zho}
          - {mtdata: Facebook-wikimatrix-1-eng-zho}
          - {mtdata: Statmt-backtrans_enzh-wmt20-eng-zho} # synthetic
          # CCMT needs a login. With your own copy, name its files and enable it.
          - {files: [ccmt.en.gz, ccmt.zh.gz], enabled: false}
      en-de:
        dev:
          - {mtdata: Statmt-newstest_ende-2020-eng-deu}
          - {mtdata: Statmt-newstest_deen-2020-deu-eng}
        train:
          - {mtdata: Statmt-europarl-10-deu-eng}
          - {mtdata: ParaCrawl-paracrawl-9-eng-deu}
          - {mtdata: Statmt-commoncrawl_wmt13-1-deu-eng}
          - {mtdata: Statmt-news_commentary-16-deu-eng}
          - {mtdata: Statmt-wikititles-3-deu-eng}
          - {mtdata: Facebook-wikimatrix-1-deu-eng}
          - {mtdata: Tilde-eesc-2017-deu-eng}
          - {mtdata: Tilde-ema-2016-deu-eng}
          - {mtdata: Tilde-airbaltic-1-deu-eng}
          - {mtdata: Tilde-czechtourism-1-deu-eng}
          - {mtdata: Tilde-ecb-2017-deu-eng}
          - {mtdata: Tilde-rapid-2016-deu-eng}
          - {mtdata: Tilde-rapid-2019-deu-eng}
      en-uk:
        dev:
          - archive:
              at: https://dl.fbaipublicfiles.com/nllb/flores200_dataset.tar.gz
              sha256: b8b0b76783024b85797e5cc75064eb83fc5288b41e9654dabc7be6ae944011f6
            files: [flores200_dataset/dev/eng_Latn.dev, flores200_dataset/dev/ukr_Cyrl.dev]
        train:
          - {mtdata: ParaCrawl-paracrawl-1_bonus-eng-ukr}
          - {mtdata: Tilde-worldbank-1-eng-ukr}
          - {mtdata: Facebook-wikimatrix-1-eng-ukr}
          - {mtdata: OPUS-ccaligned-v1-eng-ukr}
          - {mtdata: OPUS-ccmatrix-v1-eng-ukr}
          - {mtdata: OPUS-elrc_2922-v1-eng-ukr}
          - {mtdata: OPUS-eubookshop-v2-eng-ukr}
          - {mtdata: OPUS-gnome-v1-eng-ukr}
          - {mtdata: OPUS-gnome-v1-eng_AU-ukr}
          - {mtdata: OPUS-gnome-v1-eng_CA-ukr}
          - {mtdata: OPUS-gnome-v1-eng_GB-ukr}
          - {mtdata: OPUS-gnome-v1-eng_NZ-ukr}
          - {mtdata: OPUS-gnome-v1-eng_US-ukr}
          - {mtdata: OPUS-gnome-v1-eng_ZA-ukr}
          - {mtdata: OPUS-kde4-v2-eng-ukr}
          - {mtdata: OPUS-kde4-v2-eng_GB-ukr}
          - {mtdata: OPUS-kdedoc-v1-eng_GB-ukr}
          - {mtdata: OPUS-multiccaligned-v1-eng-ukr}
          - {mtdata: OPUS-opensubtitles-v2016-eng-ukr}
          - {mtdata: OPUS-opensubtitles-v2018-eng-ukr}
          - {mtdata: OPUS-qed-v2.0a-eng-ukr}
          - {mtdata: OPUS-ted2020-v1-eng-ukr}
          - {mtdata: OPUS-tatoeba-v2-eng-ukr}
          - {mtdata: OPUS-tatoeba-v20190709-eng-ukr}
          - {mtdata: OPUS-tatoeba-v20200531-eng-ukr}
          - {mtdata: OPUS-tatoeba-v20201109-eng-ukr}
          - {mtdata: OPUS-tatoeba-v20210310-eng-ukr}
          - {mtdata: OPUS-tatoeba-v20210722-eng-ukr}
          - {mtdata: OPUS-tildemodel-v2018-eng-ukr}
          - {mtdata: OPUS-ubuntu-v14.10-eng-ukr}
          - {mtdata: OPUS-ubuntu-v14.10-eng_AU-ukr}
          - {mtdata: OPUS-ubuntu-v14.10-eng_CA-ukr}
          - {mtdata: OPUS-ubuntu-v14.10-eng_GB-ukr}
          - {mtdata: OPUS-ubuntu-v14.10-eng_NZ-ukr}
          - {mtdata: OPUS-ubuntu-v14.10-eng_US-ukr}
          - {mtdata: OPUS-wikimatrix-v1-eng-ukr}
          - {mtdata: OPUS-xlent-v1-eng-ukr}
          - {mtdata: OPUS-xlent-v1.1-eng-ukr}
          - {mtdata: OPUS-bible_uedin-v1-eng-ukr}
          - {mtdata: OPUS-wikimedia-v20210402-eng-ukr}
          - {mtdata: OPUS-elrc_5179_acts_ukrainian-v1-eng-ukr}
