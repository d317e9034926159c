"""Running a kernel lab without a window."""

from svmlab.engine.document.create import from_points
from svmlab.engine.labs import LABS, LabInput
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.field import Viewport


def run(name, document=None, **options):
    lab = LABS[name]
    if document is None:
        document = (lab.example or from_points)()
    return run_to_completion(lab.compute(LabInput(document, lab.options(options), Viewport.around(document.points))))
