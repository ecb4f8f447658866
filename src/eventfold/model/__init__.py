"""The shared-pass linker in PyTorch, its only definition, and its export to a pack. Needs the `train` extra."""
