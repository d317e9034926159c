"""Convex hulls and straight lines in the plane, as lines to draw."""

import numpy as np

from ...base.arrays import Floats


def hull(points: Floats) -> Floats:
    """The closed outline of the convex hull. That of collinear points is a segment."""
    from scipy.spatial import ConvexHull, QhullError

    if not len(points):
        return points
    extent = np.ptp(points, axis=0)
    try:
        corners = ConvexHull((points - points[0]) / np.where(extent > 0, extent, 1.0)).vertices
    except QhullError:
        along = points[:, extent.argmax()]
        corners = np.array([along.argmin(), along.argmax()])
    return np.asarray(points[np.append(corners, corners[0])], dtype=np.float64)


def line_across(through: Floats, normal: Floats, corners: Floats) -> Floats:
    """Two ends of the line with this unit normal, far enough apart to cross the box with these corners."""
    along = np.array([-normal[1], normal[0]])
    middle, reach = float((corners.mean(axis=0) - through) @ along), float(np.hypot(*np.ptp(corners, axis=0)))
    return np.asarray(through + np.outer([middle - reach, middle + reach], along), dtype=np.float64)
