from isomt.downloads.mtdata import index_mtdata
from isomt.job import run

if __name__ == "__main__":
    run(index_mtdata)
