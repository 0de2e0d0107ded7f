"""From a PyTorch network to an ONNX graph, and its weights back again."""
