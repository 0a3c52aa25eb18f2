from isomt.job import run
from isomt.report.figures import draw_learning_curve

if __name__ == "__main__":
    run(draw_learning_curve)
