"""When to harvest, with no Django and no clock: times are seconds since 1970, periods are seconds."""
