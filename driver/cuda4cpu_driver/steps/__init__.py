"""The steps of a build, in which the compiler runs. build.py is the way in."""
