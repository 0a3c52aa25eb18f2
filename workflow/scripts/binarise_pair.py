from isomt.corpus.binarise import binarise_pair
from isomt.job import run

if __name__ == "__main__":
    run(binarise_pair)
