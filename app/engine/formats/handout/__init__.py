"""A lesson as a web page or as slides: all of it that needs no Qt."""

from .. import lessons

PAGE_SUFFIX, SLIDES_SUFFIX = ".html", ".pdf"
HANDOUT_FORMATS = {PAGE_SUFFIX: "Web page", SLIDES_SUFFIX: "PDF slides", lessons.SUFFIX: "SVM Lab lesson"}
