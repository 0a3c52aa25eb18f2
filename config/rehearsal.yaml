# Lay this over any study to try every source, env, queue and output before spending weeks:
#
#   snakemake --profile profiles/slurm --configfile my.yaml config/rehearsal.yaml
#
# Alone, it rehearses the paper.
# Results go to results/<name>-rehearsal/. The downloads are whole, and the real run reuses them.
rehearsal:
  max_lines: 5000
  max_evaluation_lines: 100
  max_updates: 20
  max_shards: 2
