"""Running a kernel lab without a window."""

from svmlab.engine.opening import from_points
from svmlab.engine.picture.field import View
from svmlab.engine.theory import LABS, LabInput
from svmlab.engine.work import finish


def run(name, document=None, **options):
    lab = LABS[name]
    if document is None:
        document = (lab.example or from_points)()
    return finish(lab.compute(LabInput(document, lab.options(options), View.around(document.points))))
