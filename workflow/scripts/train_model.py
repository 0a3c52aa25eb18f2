from isomt.job import run
from isomt.translation.training import train_model

if __name__ == "__main__":
    run(train_model)
