"""Find triggers and arguments: the shared-pass linker on ONNX Runtime."""

#: Raise this when a change to this package alters what is found in a text: stores then read their documents again.
REVISION = 1
