from isomt.downloads.transfer import download_file
from isomt.job import run

if __name__ == "__main__":
    run(download_file)
