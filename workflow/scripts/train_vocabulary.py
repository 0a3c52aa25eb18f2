from isomt.corpus.vocabulary import train_vocabulary
from isomt.job import run

if __name__ == "__main__":
    run(train_vocabulary)
