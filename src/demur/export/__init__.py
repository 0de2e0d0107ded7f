"""From weights to a network that ONNX Runtime runs. None of it needs PyTorch."""
