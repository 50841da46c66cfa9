"""All the maths of CNeural, and nothing else. It needs only numpy.

Read it in this order, with docs/maths.md beside you:

    layers        a dense layer, forwards and backwards: BP2, BP3 and BP4
    activations   what a neuron does with its sum, and the slope of that
    losses        how wrong an answer is: BP1
    network       the layers in a row, and backpropagation as one loop
    optimizers    how gradients become steps
    initialisers  the weights to start from
    convolution   the same three equations, with a patch of the image for the input
"""
