"""All the maths of CNeural, and nothing else. It needs only numpy.

The original network is these files. Read them in this order, with docs/maths.md beside you:

    dense          a layer of neurons, forwards and backwards: BP2, BP3 and BP4
    activations    what a neuron does with its sum, and the slope of that
    losses         how wrong an answer is: BP1
    layer          the loop forwards through the layers, and the loop back
    network        BP1, and then that loop; `tasks` makes its targets and `trace` names its results
    optimizers     how gradients become steps
    initialisers   the weights to start from

Every other file is one more kind of layer. The network knows of none of them:

    dropout        silences neurons at random
    convolution    the same three equations, with a patch of the image for the input
    pooling        keeps the largest of each square of a map
    normalisation  keeps a layer's numbers at a steady size
    residual       adds some layers' output to their input
    patches        cuts an image into patches, and tells each where it is
    attention      lets each patch gather from the others
"""
