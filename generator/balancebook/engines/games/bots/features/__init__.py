"""Number what a seat can see, as *features*, and the options that it may be offered, as *rows*."""
