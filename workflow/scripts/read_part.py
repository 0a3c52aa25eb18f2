from isomt.corpus.reading import read_part
from isomt.job import run

if __name__ == "__main__":
    run(read_part)
