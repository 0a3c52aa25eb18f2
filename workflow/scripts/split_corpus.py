from isomt.corpus.shards import split_corpus
from isomt.job import run

if __name__ == "__main__":
    run(split_corpus)
