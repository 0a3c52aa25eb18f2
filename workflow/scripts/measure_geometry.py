from isomt.geometry.measurement import measure_geometry
from isomt.job import run

if __name__ == "__main__":
    run(measure_geometry)
