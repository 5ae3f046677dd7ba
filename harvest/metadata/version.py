# Raise it when a change to mapping or cleaning should reach the records that are already stored.
# Each installation then cleans them again by itself.
CLEANING_VERSION = 1
