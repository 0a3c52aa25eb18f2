from isomt.corpus.similarity import score_shard
from isomt.job import run

if __name__ == "__main__":
    run(score_shard)
