"""Running a kernel lab without a window."""

from svmlab.engine.document.create import from_points
from svmlab.engine.labs import LABS, LabInput
from svmlab.engine.runtime.work import finish
from svmlab.engine.scene.field import View


def run(name, document=None, **options):
    lab = LABS[name]
    if document is None:
        document = (lab.example or from_points)()
    return finish(lab.compute(LabInput(document, lab.options(options), View.around(document.points))))
