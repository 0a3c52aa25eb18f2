from isomt.downloads.hub import download_hub_model
from isomt.job import run

if __name__ == "__main__":
    run(download_hub_model)
