from isomt.corpus.vocabulary import train_length_model
from isomt.job import run

if __name__ == "__main__":
    run(train_length_model)
