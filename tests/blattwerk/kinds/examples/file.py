from blattwerk import Exercise

exercise = Exercise()


@exercise.file(points=3)
def sketch(): ...
