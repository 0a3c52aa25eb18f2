from isomt.job import run
from isomt.translation.inference import dump_snapshots

if __name__ == "__main__":
    run(dump_snapshots)
