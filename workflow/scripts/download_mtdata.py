from isomt.downloads.mtdata import download_mtdata
from isomt.job import run

if __name__ == "__main__":
    run(download_mtdata)
