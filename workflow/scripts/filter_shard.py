from isomt.corpus.shards import filter_shard
from isomt.job import run

if __name__ == "__main__":
    run(filter_shard)
