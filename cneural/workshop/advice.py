"""Python's errors name what went wrong inside it. These name what a beginner most likely typed."""

import re

ADVICE = {
    "^NotImplementedError": "Delete that line once you have written the function.",
    "exceptions must derive": "To give an answer, write return, not raise.",
    r"bitwise_xor|for \^": "A power is written with **, not with ^.",
    r"Cannot interpret '\d+' as a data type": "A shape needs its own brackets: np.zeros((2, 3)).",
    r"float(64)?' object cannot be interpreted as an integer|slice indices must be": (
        "Sizes and places are whole numbers. To divide and get one, write // and not /."
    ),
    "arrays can be converted to Python scalars": (
        "Something that takes one number got a whole matrix. np.exp and np.log do every cell; "
        "math.exp and math.log do not."
    ),
    "truth value of an array": (
        "Python's own if, max and min take one number at a time. For a whole matrix there are "
        "np.where and np.maximum."
    ),
    r"'(numpy\.\w+|float|int)' object is not callable": (
        "Round brackets after a number or a matrix do not multiply it. Is a * missing, or did you "
        "mean square brackets?"
    ),
}


def advice_on(error: BaseException) -> str:
    said = f"{type(error).__name__}: {str(error)[:300]}"
    return next((advice for words, advice in ADVICE.items() if re.search(words, said)), "")
