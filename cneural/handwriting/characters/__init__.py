"""Which marks make up each digit or sign, on the pad and in pictures alike."""
