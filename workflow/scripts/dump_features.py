from isomt.job import run
from isomt.translation.inference import dump_features

if __name__ == "__main__":
    run(dump_features)
