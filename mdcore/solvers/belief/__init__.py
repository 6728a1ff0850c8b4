"""Min-sum loopy belief propagation over the pixels of a clip: the solver behind the paper preset."""
