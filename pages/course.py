"""The course, one stop at a time. Its first stop is the app's first screen."""

import transformer

transformer.show("course")
