from isomt.corpus.shards import merge_shards
from isomt.job import run

if __name__ == "__main__":
    run(merge_shards)
