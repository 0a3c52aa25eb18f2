from isomt.geometry.measurement import measure_trajectory
from isomt.job import run

if __name__ == "__main__":
    run(measure_trajectory)
