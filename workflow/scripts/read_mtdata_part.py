from isomt.corpus.mtdata_source import read_mtdata_part
from isomt.job import run

if __name__ == "__main__":
    run(read_mtdata_part)
