"""Find triggers and arguments: the shared-pass linker on ONNX Runtime."""
