from isomt.job import run
from isomt.translation.model_folder import select_checkpoint

if __name__ == "__main__":
    run(select_checkpoint)
