from isomt.corpus.vocabulary_check import check_vocabulary
from isomt.job import run

if __name__ == "__main__":
    run(check_vocabulary)
