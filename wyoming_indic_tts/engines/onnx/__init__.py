"""What the engines share of ONNX: opening a session, and writing a graph with its weights beside it."""

GRAPH_FILE = "graph.onnx"
WEIGHTS_FILE = "weights.bin"
